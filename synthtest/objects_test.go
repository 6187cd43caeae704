package synthtest_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/dev/constructtest"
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
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, holding("ConfigMap", "", "")).Resource("fluxstack_objects.x")
	}), "[fluxstack_objects.main]")
}

func TestAWaitIsNotASecondObject(t *testing.T) {
	stack := constructtest.Of(manifestset.New).SynthOn(t, cluster.Kubectl, manifestset.Config{
		Rules:   []manifestset.Rule{{Conditions: []string{"Ready"}}},
		Sources: inline("{apiVersion: v1, kind: ServiceAccount, metadata: {name: awaited}}"),
	})
	testkit.Equal(t, len(stack.Resources("kubectl_manifest")), 2)
	testkit.Equal(t, len(stack.Objects()), 1)
}

func TestASecretsValuesAreLeftOutUnderEveryEngine(t *testing.T) {
	for _, name := range engines {
		testkit.Equal(t, synthtest.Synth(t, holding("Secret", "hunter2", name)).Objects()[0].Object, map[string]any{
			"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "settings", "namespace": "default"},
		})
	}
}

func TestAValueThatTerraformFillsInReadsAsItsExpression(t *testing.T) {
	// Engine kubernetes takes no tokens.
	for _, name := range []manifestset.Engine{manifestset.Native, manifestset.Kubectl, manifestset.Helm} {
		built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			region := variable(stack, "region")
			zone := cdktf.Fn_Lookup(map[string]any{"north": "a"}, &region, nil)
			return holding("ConfigMap", region+"/"+*cdktf.Token_AsString(zone, nil), name)(stack)
		})
		var got corev1.ConfigMap
		built.Object("ConfigMap", "default", "settings").Decode(&got)
		testkit.Equal(t, got.Data["key"], `${var.region}/${{"north" = "a"}[var.region]}`)
	}
}

func TestADeployKeysSecretIsAnObject(t *testing.T) {
	built := constructtest.Of(deploykey.New).Synth(t, deploykey.Config{URL: repository, Namespace: "ci"})
	key := built.Object("Secret", "ci", "demo")
	testkit.Equal(t, []string{key.GetAPIVersion(), key.GetName(), key.Cluster}, []string{"v1", "demo", "main"})
	testkit.Equal(t, key.GetLabels(), map[string]string{kube.FluxMark: kube.FluxMarkValue})
	testkit.Equal(t, key.Resource.Address, built.Resource("kubernetes_secret_v1").Address)
}

func TestAnObjectInTwoClustersIsNotPickedAtRandom(t *testing.T) {
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			for _, name := range []string{"a", "b"} {
				in := constructtest.Must(cluster.New(stack, name, cluster.Config{Context: name}))
				constructtest.Must(secret.New(stack, "in-"+name, secret.Config{Cluster: in, Name: "db", Data: password}))
			}
			return nil
		}).Object("Secret", "default", "db")
	}), "Secret default/db 2 times")
}
