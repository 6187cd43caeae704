package synthtest_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestAnObjectReadsTheSameUnderEveryEngine(t *testing.T) {
	const text = "${a} %{b} $${c} é\r\n\r${d}"
	for _, name := range engines {
		var got corev1.ConfigMap
		synthtest.Synth(t, holding("ConfigMap", text, name)).Object("ConfigMap", "default", "settings").Decode(&got)
		testkit.Equal(t, got.Data["key"], text)
	}
}

func TestAFailedLookUpSaysWhatIsThere(t *testing.T) {
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, holding("ConfigMap", "", "")).Object("ConfigMap", "default", "setings")
	}), "did you mean ConfigMap default/settings?")
	testkit.Contains(t, failures(t, func(t testing.TB) { synthtest.Synth(t, holding("ConfigMap", "", "")).Resource("fluxstack_objects.x") }), "[fluxstack_objects.main]")
}

func TestAWaitIsNotASecondObject(t *testing.T) {
	stack := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		target, err := cluster.New(stack, "main", cluster.Config{Context: "test", Engine: cluster.Kubectl})
		if err != nil {
			return err
		}
		cdktf.NewTerraformResource(stack, new("mine_wait"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("kubectl_manifest")}).
			AddOverride(new("yaml_body"), `{"kind": "ConfigMap", "metadata": {"name": "mine"}}`)
		_, err = manifestset.New(stack, "set", manifestset.Config{
			Cluster: target, Rules: []manifestset.Rule{{Conditions: []string{"Ready"}}},
			Sources: []manifestset.Source{{Inline: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: awaited}}"}},
		})
		return err
	})
	testkit.Equal(t, len(stack.Resources("kubectl_manifest")), 3)
	testkit.Equal(t, len(stack.Objects()), 2)
	testkit.Equal(t, stack.Object("ConfigMap", "", "mine").Resource.Address, "kubectl_manifest.mine_wait")
}
