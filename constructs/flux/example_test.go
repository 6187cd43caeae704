package flux_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	installed, err := flux.New(stack, "flux", flux.Config{
		Cluster: prod,
		URL:     "git@gitlab.com:acme/fleet.git",
		Path:    "clusters/prod",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The deploy key is in %s/%s\n", installed.Namespace, installed.DeployKeys[flux.MainName].SecretName)
	// Output: The deploy key is in flux-system/flux-system
}
