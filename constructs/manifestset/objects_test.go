package manifestset_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

var byValue = []manifestset.Source{{Objects: []any{corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}}}}}

func TestATypedObjectNeedNotBeAPointer(t *testing.T) {
	testkit.Equal(t, construct.Synth(t, manifestset.Config{Sources: byValue}).Objects()[0].GetKind(), "ConfigMap")
}

func TestTakingOverAModuleConfiguresTheProvidersThatItMayHaveUsed(t *testing.T) {
	built := construct.Synth(t, manifestset.Config{Sources: byValue, TakeOver: []string{"module.addons"}})
	testkit.Contains(t, built.YAML(), "  kubernetes:\n    - config_context: test")
}
