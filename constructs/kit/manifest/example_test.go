package manifest_test

import (
	"fmt"
	"testing/fstest"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
	"github.com/fluxstack/fluxstack/synthtest"
)

func ExampleRead() {
	const web = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ${name}\nspec:\n  replicas: ${replicas}\n"
	input := manifest.Input{
		Sources: []manifest.Source{{FS: fstest.MapFS{"web.yaml": {Data: []byte(web)}}}},
		Vars:    map[string]manifest.Var{"name": {Text: "web"}, "replicas": {Text: "1", Whole: int64(1)}},
	}
	check := func(b *kit.Builder) {
		for _, o := range manifest.Read(b, input) {
			if o.Body.Get("spec", "replicas") == int64(1) {
				b.Problems.At(o.Locate("spec", "replicas"), "%s needs a second replica", o.ID)
			}
		}
	}
	fmt.Println(synthtest.Error(func(stack cdktf.TerraformStack) error {
		return kit.Build(&kit.Group{}, stack, "app", kit.Spec{Kind: "app"}, check)
	}))
	// Output: web.yaml:6: Deployment web needs a second replica
}
