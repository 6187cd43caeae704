package secret_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	made, err := secret.New(stack, "build-env", secret.Config{
		Cluster:   prod,
		Namespace: "ci",
		Data: map[string]value.Value{
			"token":       value.Variable("ci_token"),
			"config.json": value.File("testdata/keys/config.json"),
			"level":       value.Text("info"),
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(made.Namespace, made.Name)
	// Output: ci build-env
}
