// This program is the least that any cdktf program does.
package main

import "github.com/hashicorp/terraform-cdk-go/cdktf"

func main() {
	app := cdktf.NewApp(nil)
	cdktf.NewTerraformStack(app, new("s0"))
	app.Synth()
}
