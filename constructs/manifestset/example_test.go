package manifestset_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = manifestset.New(stack, "web", manifestset.Config{
		Cluster: prod,
		Sources: manifestset.Paths("testdata/app.yaml"),
		Labels:  map[string]string{"team": "web"},
	})
	fmt.Println(err)

	// The YAML is checked at once.
	_, err = manifestset.New(stack, "typo", manifestset.Config{
		Cluster: prod,
		Sources: []manifestset.Source{{Inline: "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {prots: []}"}},
	})
	fmt.Println(err)
	// Output:
	// <nil>
	// manifestset "typo" (sources.0):4: Service web: unknown field spec.prots; did you mean ports?
}
