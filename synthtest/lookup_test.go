package synthtest_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/internal/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestAnObjectReadsTheSameUnderEveryEngine(t *testing.T) {
	const text = "${a} %{b} $${c} é\r\n\r${d}"
	for _, name := range []manifestset.Engine{manifestset.Kubectl, manifestset.Helm, manifestset.Kubernetes} {
		var got corev1.ConfigMap
		synthtest.Synth(t, holding("ConfigMap", text, name)).Object("ConfigMap", "default", "settings").Decode(&got)
		testkit.Equal(t, got.Data["key"], text)
	}
}

func TestAFailedLookUpSaysWhatIsThere(t *testing.T) {
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, holding("ConfigMap", "", "")).Object("ConfigMap", "default", "setings")
	}), "did you mean ConfigMap default/settings?")
	testkit.Contains(t, failures(t, func(t testing.TB) { synthtest.Synth(t, holding("ConfigMap", "", "")).Resource("kubectl_manifest.x") }), "kubectl_manifest.main_configmap_settings_")
}
