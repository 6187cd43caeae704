package kube_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func FuzzPath(f *testing.F) {
	const document = `{"spec": {"ports": [{"name": "a"}, {"name": "b", "a.b/c": 1}]}, "a.b": null}`
	for _, path := range []string{"spec.ports[1].name", "spec.ports.*.name", "spec.ports.1.a.b/c", "a.b", "spec.ports.2"} {
		f.Add(document, path)
	}
	f.Fuzz(func(t *testing.T, document, path string) {
		var data map[string]any
		if json.Unmarshal([]byte(document), &data) != nil || data == nil {
			return
		}
		before := expr.JSON(data)
		_, found := kube.Map(data).Find(path)
		rest, dropped := kube.Map(data).Drop(path)
		// Stacks share their documents.
		testkit.Equal(t, expr.JSON(data), before)
		after := expr.JSON(map[string]any(rest))
		if dropped && len(after) >= len(before) || !dropped && after != before {
			t.Fatalf("dropped is %v, and %s became %s", dropped, before, after)
		}
		if dropped && !found && !strings.Contains(path, "*") {
			t.Fatal("a field that is not found was dropped")
		}
	})
}

func FuzzIdentity(f *testing.F) {
	f.Add("apps/v1", "Deployment", "default", "web")
	f.Add("rbac.authorization.k8s.io/v1", "ClusterRole", "", "system:a b")
	f.Add("example.com/v1", "Secret", "apps", "a.b")
	f.Fuzz(func(t *testing.T, apiVersion, kind, namespace, name string) {
		body := kube.Map{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name}}
		if kube.CheckIdentity(body) != nil {
			return
		}
		o := kube.NewObject(body, kube.Object{}.Position)
		if len(kube.Check(&o)) > 0 {
			return
		}
		// State holds these keys, and the provider deletes the object that it reads from them.
		testkit.Equal(t, wire.ParseKey(wire.Key(o.ID), apiVersion), o.ID)
		testkit.Equal(t, wire.ParseKey(wire.FullKey(o.ID), ""), o.ID)
		testkit.Equal(t, hclsyntax.ValidIdentifier(o.Label("prod")), true)
	})
}
