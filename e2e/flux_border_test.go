//go:build cluster

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// syncNow returns once Flux has applied and pruned for a commit of one file.
func (f *fluxProject) syncNow(name, content string) {
	f.Helper()
	sha := f.commit(fleet, "main", map[string]string{name: content})
	f.kubectl("annotate", "gitrepository", "flux-system", "-n", "flux-system", "--overwrite",
		"reconcile.fluxcd.io/requestedAt="+sha)
	f.eventually("Flux applies the commit", func() bool {
		return strings.HasSuffix(f.field("kustomization "+mainSecret, "status", "lastAppliedRevision"), sha)
	})
}

func (p *project) expectFluxMark(want bool, objects ...string) {
	p.Helper()
	for _, object := range objects {
		if got := p.get(object).GetAnnotations()[kube.FluxMark] == kube.FluxMarkValue; got != want {
			p.Fatalf("%s has the mark against Flux: %t, want %t", object, got, want)
		}
	}
}

func configMapWith(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: default}\ndata: {%s}", name, data)
}

// Flux's inventory spells the colon in another way.
const roleWithColon = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: 'shop:reader'}"

// Git's own version of what the stack installs.
const rivalFlux = `apiVersion: v1
kind: Namespace
metadata: {name: flux-system}
---
apiVersion: v1
kind: Secret
metadata: {name: flux-system, namespace: flux-system}
stringData: {identity: old}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: source-controller, namespace: flux-system}
automountServiceAccountToken: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 7s, path: ./elsewhere, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}`

func TestObjectsMoveBetweenASetAndFluxsRepositoryAndFluxLeavesTheStacksAlone(t *testing.T) {
	f := withFlux(newProject(t, "terraform"))
	f.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	f.write("chart/templates/stays.yaml", configMapWith("in-chart", "value: chart"))
	f.write("chart/templates/moves.yaml", configMapWith("from-chart", "value: chart"))
	declare := func(objects ...string) {
		f.write("app.yaml", inOneFile(objects...))
		// Flux polls once an hour, so it knows of a commit only when it is asked.
		f.synth(`flux: {release: {chart: %q}, url: %q, interval: 1h, deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}}
releases:
  shop: {chart: chart}
manifests:
  app: {sources: [app.yaml], rules: [{match: {name: "kept*"}, keep: true}]}`, f.chart, f.host.SSHURL(fleet), f.host.GitLabURL)
	}
	const team = "apiVersion: v1\nkind: Namespace\nmetadata: {name: team%s}"
	shared := strings.Replace(configMapWith("shared", "stack: a"), "default}", "default, annotations: {"+kube.FluxMark+": enabled}}", 1)
	owned, kept := configMapWith("owned", "value: stack"), configMapWith("kept-to-the-end", "value: stack")
	f.commit(fleet, "main", map[string]string{"flux.yaml": rivalFlux, "app.yaml": inOneFile(
		configMapWith("owned", "value: git"), configMapWith("shared", "git: b"),
		configMapWith("arrives", "value: git, later: git, old: git"), fmt.Sprintf(team, ", labels: {mesh: enabled}"))})
	declare(owned, shared, kept, roleWithColon, configMapWith("dropped", "a: b"),
		configMapWith("synced", "value: stack, old: stack"), configMapWith("pushed", "value: stack"),
		configMapWith("kept", "value: stack, old: stack"))
	f.converge()
	f.expectField("configmap owned", "stack", "data", "value")
	f.expectField("configmap shared", "map[git:b stack:a]", "data")
	f.expectField("serviceaccount flux-system/source-controller", "<nil>", "automountServiceAccountToken")
	key := f.expectOneKey(fleet, mainSecret)
	expectSame := f.watch("configmap owned", "configmap arrives", "configmap synced", "configmap pushed", "configmap kept",
		"clusterrole shop:reader", "configmap from-chart",
		"namespace team", "namespace flux-system", "secret "+mainSecret, "kustomization "+mainSecret,
		"serviceaccount flux-system/source-controller")

	// Flux knows of one commit when the plan is made, and of the next only during the apply.
	f.syncNow("synced.yaml", inOneFile(configMapWith("synced", "value: git"), configMapWith("from-chart", "value: git"),
		roleWithColon))
	f.write("chart/templates/moves.yaml", "")
	f.commit(fleet, "main", map[string]string{"pushed.yaml": configMapWith("pushed", "value: git")})
	// What an earlier version applied has no mark.
	f.kubectl("annotate", "configmap", "kept-to-the-end", kube.FluxMark+"-")
	f.kubectl("annotate", "service", "source-controller", "-n", "flux-system", kube.FluxMark+"-")
	f.kubectl("label", "secret", "flux-system", "-n", "flux-system", kube.FluxMark+"-")
	declare(owned, shared, kept, configMapWith("arrives", "value: stack, later: git"), fmt.Sprintf(team, ""))
	f.planShows("as the Kustomization flux-system/flux-system holds it", "to let go: ConfigMap default/synced",
		"to delete: ConfigMap default/dropped",
		"ConfigMap default/arrives: is taken from the Kustomization flux-system/flux-system",
		"kept-to-the-end: is marked")
	f.converge()
	f.expectGone("configmap dropped")
	f.expectFluxMark(true, "configmap kept-to-the-end", "service flux-system/source-controller", "configmap in-chart")
	f.eventually("Flux takes what was let go", func() bool {
		isGits := func(name string) bool { return f.field("configmap "+name, "data") == "map[value:git]" }
		return isGits("synced") && isGits("pushed") && isGits("from-chart")
	})

	f.syncNow("flux.yaml", configMapWith("kept", "value: git"))
	f.expectField("configmap kept", "map[value:git]", "data")
	f.expectField("configmap arrives", "map[later:git value:stack]", "data")
	f.syncNow("app.yaml", configMapWith("shared", "git: b"))
	expectSame()
	f.expectField("namespace team", "map[kubernetes.io/metadata.name:team mesh:enabled]", "metadata", "labels")
	if f.expectOneKey(fleet, mainSecret) != key {
		t.Fatal("the key changed")
	}

	// Each new owner can drop a field, and delete.
	declare(owned, shared, kept, configMapWith("arrives", "value: stack"))
	f.converge()
	f.expectField("configmap arrives", "map[value:stack]", "data")
	f.syncNow("synced.yaml", "")
	f.expectGone("configmap synced", "clusterrole shop:reader")

	// The Kustomization is no heir, not even to itself, when it goes too.
	f.syncNow("flux.yaml", rivalFlux)
	f.destroy()
	f.expectGone("configmap owned", "configmap arrives", "kustomization "+mainSecret)
	f.expectFluxMark(false, "configmap kept-to-the-end", "namespace team", "namespace flux-system",
		"crd kustomizations.kustomize.toolkit.fluxcd.io")
}
