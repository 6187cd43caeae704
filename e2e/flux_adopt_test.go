//go:build cluster

package e2e

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// bootstrap runs the real flux bootstrap git, with a key named "bootstrap" that may push.
func (f *fluxProject) bootstrap(path string) {
	f.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	f.ok(err)
	f.write("identity", string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, "")))))
	f.host.AddKey(fleet, githost.Key{Title: "bootstrap",
		PublicKey: string(ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(public)))), CanPush: true})
	f.run(must(tools.Path("flux")), "bootstrap", "git", "--silent", "--kubeconfig", f.cluster.Kubeconfig, "--context",
		f.cluster.Context, "--url", f.host.SSHURL(fleet), "--path", path, "--private-key-file", "identity", "--timeout", "2m")
}

func TestAClusterThatFluxBootstrapSetUpIsRefusedOrAdopted(t *testing.T) {
	f := withFlux(newProject(t, "terraform"))
	const sibling = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: %s, namespace: flux-system}
spec: {interval: 1h, suspend: true, url: %q, secretRef: {name: flux-system}}`
	f.commit(fleet, "main", map[string]string{
		"clusters/prod/web.yaml": strings.Replace(deploymentYAML("web", "1"), "{name: web}",
			"{name: web, namespace: default}", 1),
		"clusters/prod/same.yaml":  fmt.Sprintf(sibling, "same", f.host.SSHURL(fleet)),
		"clusters/prod/other.yaml": fmt.Sprintf(sibling, "other", f.host.SSHURL("acme/other")),
	})
	f.bootstrap("clusters/prod")
	declare := func(settings string) {
		f.synthFlux("url: %s\ninterval: 1h\ndeployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}\n%s",
			f.host.SSHURL(fleet), f.host.GitLabURL, settings)
	}
	inventory := func() string { return f.field("kustomization "+mainSecret, "status", "inventory") }
	everything := func() []string {
		const kinds = "crds,clusterroles,clusterrolebindings,deployments,services,serviceaccounts,networkpolicies,resourcequotas,namespaces"
		return strings.Fields(f.kubectl("get", kinds, "-A", "-l", "app.kubernetes.io/part-of=flux", "-o",
			"jsonpath={.items[*].metadata.uid}"))
	}
	installed := everything()
	expectSame := f.watch("deployment web", "gitrepository "+mainSecret, "kustomization "+mainSecret)
	expectOldKey := f.watch("secret " + mainSecret)

	declare("path: clusters/prod")
	f.planFails("already runs a Flux in flux-system", "set adopt: true")
	declare("adopt: true\nbranch: next\ncontrollers: [source, kustomize, helm]")
	f.planFails(`spec.path is "./clusters/prod", and is declared as "./"`, `is declared as {"branch":"next"}`,
		"add notification to flux.controllers", "GitRepository flux-system/other: logs in with the Secret flux-system")
	declare("adopt: true\nkustomizations: {apps: {path: apps}}")
	f.planFails("Kustomization flux-system/flux-system: would be left without an owner")
	expectOldKey()
	f.syncNow("clusters/prod/other.yaml", "")

	// The first try stops once the old key has left the cluster.
	declare("adopt: true\npath: clusters/prod")
	f.host.FailRegistration(true)
	f.applyFails("deploy_keys")
	f.host.FailRegistration(false)
	f.converge()
	f.host.RemoveKey("bootstrap")
	key := f.expectOneKey(fleet, mainSecret)
	if f.host.Keys(fleet)[0].CanPush {
		t.Error("the new key may push")
	}
	f.expectUnseen(telling(key)...)

	// Flux syncs the old files once more, and then their removal.
	f.syncNow("clusters/prod/hello.yaml", configMap("hello", "with the new key"))
	f.expectField("gitrepository "+mainSecret, "1h0m0s", "spec", "interval")
	f.expectField("deployment flux-system/source-controller", "flux", "metadata", "annotations", "meta.helm.sh/release-name")
	f.expectNoChanges()
	if !strings.Contains(inventory(), "source-controller") {
		t.Fatalf("Git should still hold Flux: %s", inventory())
	}
	f.syncNow("clusters/prod/flux-system/kustomization.yaml",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []")
	if strings.Contains(inventory(), "source-controller") {
		t.Fatalf("Git should no longer hold Flux: %s", inventory())
	}
	left := everything()
	if lost := slices.DeleteFunc(installed, func(uid string) bool { return slices.Contains(left, uid) }); len(lost) > 0 {
		t.Fatalf("%d of bootstrap's objects are gone", len(lost))
	}

	declare("path: clusters/prod")
	f.converge()
	expectSame()
	f.expectField("deployment web", "1", "metadata", "generation")
	if f.expectOneKey(fleet, mainSecret) != key {
		t.Error("dropping adopt changed the key")
	}
}
