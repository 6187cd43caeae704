package wire

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestAKeyLeadsBackToItsObject(t *testing.T) {
	for key, of := range map[string]struct {
		id         kube.ID
		apiVersion string
	}{
		"Deployment apps/web":             {kube.Deployment.Named("apps", "web"), "apps/v1"},
		"Namespace apps":                  {kube.Namespace.Named("", "apps"), "v1"},
		"ClusterRole system:a b.c":        {kube.ClusterRole.Named("", "system:a b.c"), "rbac.authorization.k8s.io/v1"},
		"Service.serving.knative.dev a/b": {kube.GroupKind{Group: "serving.knative.dev", Kind: "Service"}.Named("a", "b"), "serving.knative.dev/v1"},
	} {
		testkit.Equal(t, Key(of.id), key)
		testkit.Equal(t, ParseKey(key, of.apiVersion), of.id)
		testkit.Equal(t, ParseKey(FullKey(of.id), ""), of.id)
	}
}
