package cluster_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// helmProvider has as much of a binding as a cluster asks for.
type helmProvider struct {
	cdktf.TerraformProvider
	stack cdktf.TerraformStack
	alias string
}

func (p helmProvider) TerraformResourceType() *string   { return new("helm") }
func (p helmProvider) Alias() *string                   { return &p.alias }
func (p helmProvider) CdktfStack() cdktf.TerraformStack { return p.stack }

func TestProvidersThatCouldReachTheWrongClusterAreRefused(t *testing.T) {
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		other := cdktf.NewTerraformStack(cdktf.App_Of(stack), new("other"))
		for message, providers := range map[string][]cdktf.TerraformProvider{
			"context: is required":         {},
			"providers: holds nil":         {nil},
			"belongs to the stack other":   {helmProvider{stack: other}},
			"holds both helm.a and helm.b": {helmProvider{stack: stack, alias: "a"}, helmProvider{stack: stack, alias: "b"}},
		} {
			_, err := cluster.New(stack, "main", cluster.Config{Providers: providers})
			testkit.Refused(t, err, message)
		}
		_, err := cluster.New(stack, "main", cluster.Config{
			Providers: []cdktf.TerraformProvider{helmProvider{stack: stack, alias: "a"}},
		})
		return err
	})
}

func TestAMistypedProviderIsRefusedAtSynthesis(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		constructtest.Cluster(stack).Provider("kubernets")
		return nil
	}), `cluster "main": Provider: "kubernets"`)
}
