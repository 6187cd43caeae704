package stacks_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/stacks"
)

func ExampleLoad() {
	project, err := stacks.Load("../fluxstack.yaml")
	if err != nil {
		log.Fatal(err)
	}
	built, err := project.Build(cdktf.Testing_App(nil))
	if err != nil {
		log.Fatal(err)
	}
	// A program may now add to a stack, and depend on its parts.
	fmt.Println(slices.Sorted(maps.Keys(built["prod"].Parts)))
	// Output: [flux manifests.addons]
}
