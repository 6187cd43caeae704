package flux_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestAnAdoptionThatCouldDeleteTheCRDsIsRefused(t *testing.T) {
	construct.Refuses(t, map[string]flux.Config{"adopt: cannot go with teardown": {URL: repository, Adopt: true, Teardown: true}})
}

func TestEngineKubectlRefusesToAdopt(t *testing.T) {
	fill := func(stack cdktf.TerraformStack) error {
		_, err := flux.New(stack, "flux", flux.Config{
			Cluster: constructtest.ClusterOn(stack, cluster.Kubectl), URL: repository, Adopt: true,
		})
		return err
	}
	testkit.Refused(t, synthtest.Error(fill), "adopt: needs engine native")
}
