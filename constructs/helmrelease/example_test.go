package helmrelease_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = helmrelease.New(stack, "cert-manager", helmrelease.Config{
		Cluster:    prod,
		Namespace:  "cert-manager",
		Repository: "https://charts.jetstack.io",
		Chart:      "cert-manager",
		Version:    "v1.18.2",
		Values:     map[string]any{"crds": map[string]any{"enabled": true}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*cdktf.Testing_ToHaveResource(cdktf.Testing_Synth(stack, nil), new("helm_release")))
	// Output: true
}
