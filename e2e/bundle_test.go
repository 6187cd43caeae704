//go:build cluster

package e2e

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestABundleSplitsWhenItOutgrowsHelmAndThenStaysPut(t *testing.T) {
	onEither(t, func(p *project) {
		random := rand.NewChaCha8([32]byte{1})
		var objects, names []string
		grow := func(count int) {
			for len(objects) < count {
				noise := make([]byte, 90<<10)
				must(random.Read(noise))
				name := fmt.Sprint("noise-", len(objects))
				objects, names = append(objects, configMap(name, base64.StdEncoding.EncodeToString(noise))),
					append(names, "configmap "+name)
			}
		}
		set := func(objects []string, options string) {
			p.write("set.yaml", documents(objects...))
			p.synth("manifests:\n  big: {sources: [set.yaml], engine: helm, %s}", options)
		}
		grow(6)
		set(objects, "")
		p.converge()
		expectSame := p.watch(names[:2]...)

		grow(16)
		set(objects[1:], "")
		p.applyFails("If it grew, apply its removals first")
		set(objects, "")
		p.converge()
		expectSame()
		releases := p.kubectl("get", "secrets", "-l", "owner=helm", "-o", "name")
		if !strings.Contains(releases, "dev-big-config-2of4") {
			p.Fatalf("want four parts, got %s", releases)
		}

		// One more object touches one release, and the record.
		set(append(objects, configMap("small", "1")), "")
		p.expectChanges("update helm_release", "update kubernetes_secret_v1_data", "update kubernetes_secret_v1_data")
		p.apply()

		set(objects[:2], "")
		p.applyFails("big (config: 4)")
		set(objects[:2], "parts: {config: 4}")
		p.converge()
		expectSame()
		p.expectGone(names[2:]...)
		p.destroy()
		p.expectGone(names[:2]...)
	})
}

func TestABundleAppliesHookAnnotationsAsPlainObjects(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("set.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: test}}\n")
	p.synth("manifests:\n  set: {sources: [set.yaml], engine: helm}")
	p.converge()
	p.get("configmap hook")
}

func TestTheRecordCanLiveInANamespaceOfTheSameStack(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("namespace.yaml", kitchen)
	p.write("set.yaml", documents(configMap("a", "1"), secretYAML("hunter2")))
	p.synth(`cluster: {kubeconfig: %q, context: lab, recordNamespace: kitchen}
manifests:
  namespace: {sources: [namespace.yaml]}
  set: {sources: [set.yaml], engine: helm}`, p.cluster.Kubeconfig)
	p.converge()
	secrets := p.kubectl("get", "secrets", "-n", "kitchen", "-o", "name")
	if !strings.Contains(secrets, "fluxstack-record-") || !strings.Contains(secrets, "dev-set-config") {
		t.Errorf("the namespace holds %s", secrets)
	}
}

func TestABundleLeavesAnotherProjectsReleaseOfTheSameNameAlone(t *testing.T) {
	p := newProject(t, "terraform")
	synth := func(name string) {
		p.write("set.yaml", configMap(name, "1"))
		p.synth("manifests:\n  set: {sources: [set.yaml], engine: helm}")
	}
	synth("theirs")
	p.apply()
	expectSame := p.watch("configmap theirs")

	p.dir = t.TempDir()
	synth("ours")
	p.applyFails("name that is still in use")
	p.applyFails("name that is still in use")
	p.destroy()
	expectSame()
}

// The cluster writes an aggregated role when one of its parts goes, and so makes it again if it has just gone too.
func TestDestroyLeavesNoAggregatedRole(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"native", "kubectl", "helm"} {
		t.Run(engine, func(t *testing.T) {
			p := newProject(t, "tofu")
			var objects []string
			for i := range 10 {
				objects = append(objects, fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: top-%d}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: top-%[1]d}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: middle-%[1]d, labels: {to: top-%[1]d}}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: middle-%[1]d}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part-%[1]d, labels: {to: middle-%[1]d}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`, i))
			}
			p.write("set.yaml", documents(objects...))
			p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s}", engine)
			p.converge()
			p.eventually("the rules are gathered", func() bool {
				return strings.Count(p.kubectl("get", "-f", p.dir+"/set.yaml", "-o", "jsonpath={..resources}"), "pods") == 30
			})
			p.destroy()
			p.expectOnlyKeptKinds("-f", p.dir+"/set.yaml")
			p.expectGone("configmap dev-set-config-spacer-1", "configmap dev-set-config-spacer-2")
		})
	}
}
