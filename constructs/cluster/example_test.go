package cluster_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	// A resource of your own takes this as its provider.
	fmt.Println(prod.Provider("kubernetes"))

	_, err = cluster.New(stack, "edge", cluster.Config{Host: "edge.example.com"})
	fmt.Println(err)
	// Output:
	// kubernetes.prod
	// cluster "edge": host: needs a token, certificates or exec
}
