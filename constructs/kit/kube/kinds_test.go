package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestScopeIsKnownOnlyForBuiltInKinds(t *testing.T) {
	for kind, want := range map[string]kube.Scope{
		"Pod": kube.Namespaced, "Node": kube.ClusterScoped, kube.Definition.String(): kube.ClusterScoped,
		"Node.example.com": "",
	} {
		testkit.Equal(t, kube.ParseGroupKind(kind).BuiltinScope(), want)
	}
}
