package cluster_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// ownKubectlProvider is a kubectl provider that the user has declared.
type ownKubectlProvider struct{ helmProvider }

func (ownKubectlProvider) TerraformResourceType() *string { return new("kubectl") }

func synthWithOwnProvider(t *testing.T, config cluster.Config) *synthtest.Stack {
	return synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config.Providers = []cdktf.TerraformProvider{ownKubectlProvider{helmProvider{stack: stack, alias: "mine"}}}
		_, err := manifestset.New(stack, "set", manifestset.Config{
			Cluster: constructtest.Must(cluster.New(stack, "main", config)),
			Sources: []manifestset.Source{{Inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}},
		})
		return err
	})
}

func TestAProviderThatTheUsersOwnResourcesUseKeepsItsOverrides(t *testing.T) {
	stack := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		overrides := map[string]map[string]any{"kubectl": {"apply_retry_count": 42}}
		constructtest.Must(cluster.New(stack, "main", cluster.Config{Context: "test", Overrides: overrides})).Provider("kubectl")
		return nil
	})
	testkit.Contains(t, stack.JSON(), `"apply_retry_count": 42`)
}

// The user's provider stays in the stack, so Terraform would not refuse the plan: it would delete the objects.
func TestWhatAUsersOwnProviderAppliedIsLetGoOnEngineNative(t *testing.T) {
	former := synthWithOwnProvider(t, cluster.Config{}).Resources("kubectl_manifest")
	testkit.Equal(t, len(former), 1)
	upgraded := synthWithOwnProvider(t, cluster.Config{Context: "test"})
	testkit.Contains(t, upgraded.YAML(), "forget "+former[0].Address)
}
