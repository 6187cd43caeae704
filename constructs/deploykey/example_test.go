package deploykey_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
)

func ExampleNew() {
	stack := cdktf.NewTerraformStack(cdktf.Testing_App(nil), new("platform"))
	prod, err := cluster.New(stack, "prod", cluster.Config{Context: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	key, err := deploykey.New(stack, "fleet", deploykey.Config{
		Cluster:  prod,
		URL:      "git@github.com:acme/fleet.git",
		Rotation: "2027-01",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(key.SecretName, "trusts", strings.Count(key.KnownHosts, "github.com "), "host keys")
	// Output: fleet trusts 3 host keys
}
