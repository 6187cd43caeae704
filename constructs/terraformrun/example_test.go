package terraformrun_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	run, err := terraformrun.New(stack, "queue", terraformrun.Config{
		Cluster:           prod,
		Module:            terraformrun.Module{Inline: `variable "name" {}`},
		Variables:         map[string]any{"name": "jobs"},
		CredentialsSecret: "aws",
		OutputsSecret:     "queue-outputs",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Workloads take envFrom", run.OutputsSecret)
	// Output: Workloads take envFrom queue-outputs
}
