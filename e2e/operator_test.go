//go:build cluster

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// writeOutputs does as the operator does: it makes the Secret only if there is none, and the run then owns it.
func (p *project) writeOutputs(namespace, name string, run terraformObject, outputs map[string]any) {
	p.Helper()
	secret := run.Spec.OutputsSecret
	if p.find("secret "+namespace+"/"+secret) == nil {
		p.kubectlApply(fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": %q, "namespace": %q, "ownerReferences": [
			{"apiVersion": "tf.galleybytes.com/v1beta1", "kind": "Terraform", "name": %q, "uid": %q, "controller": true}]}}`, secret, namespace, name, run.Metadata.UID))
	}
	p.kubectl("patch", "secret", secret, "-n", namespace, "-p", fmt.Sprintf(`{"stringData": %s}`, must(json.Marshal(outputs))))
}

// gitLogin returns the host of a run's login, and what the operator would find in its Secret.
func (p *project) gitLogin(namespace, name string) string {
	p.Helper()
	type reference struct{ Name, Namespace, Key string }
	var method struct {
		Host string
		Git  struct {
			SSH   struct{ SSHKeySecretRef reference }
			HTTPS struct{ TokenSecretRef reference }
		}
	}
	p.ok(json.Unmarshal([]byte(p.kubectl("get", "terraform", name, "-n", namespace, "-o",
		"jsonpath={.spec.scmAuthMethods[0]}")), &method))
	found, fallback := method.Git.SSH.SSHKeySecretRef, namespace
	if found.Name == "" {
		found, fallback = method.Git.HTTPS.TokenSecretRef, "default"
	}
	return method.Host + " " + p.secretValues(cmp.Or(found.Namespace, fallback) + "/" + found.Name)[found.Key]
}

func TestARunFindsItsGitLoginAndItsOutputsOutliveARename(t *testing.T) {
	t.Parallel()
	t.Run("native", func(t *testing.T) { renameRun(newProject(t, "terraform")) })
	t.Run("kubectl", func(t *testing.T) { renameRun(newKubectlProject(t, "tofu")) })
}

func renameRun(p *project) {
	p.kubectl("apply", "--server-side", "-f", operatorDefinition(p))
	p.kubectl("create", "namespace", "team")
	synth := func(name string) {
		p.synth(`secrets:
  git: {namespace: team, data: {token: a-token, identity: a-key}}
terraformRuns:
  %s: {namespace: team, module: {inline: 'output "URL" { value = "an-output" }'}, outputsSecret: out, stateSuffix: queue, wait: false}
  https: {namespace: team, module: "git::https://git.example.com/acme/modules.git//queue?ref=v1", gitSecret: {secret: git, key: token}}
  ssh: {namespace: team, module: "ssh://git@git.example.com:2222/acme/modules.git?ref=v1", gitSecret: {secret: git, key: identity}}
  charted: {chart: true, module: "https://git.example.com/acme/modules.git?ref=v1", gitSecret: {secret: git, key: token}}`, name)
	}
	synth("queue")
	p.apply()
	p.run(must(tools.Path("helm")), "install", "charted", filepath.Join(p.stackDir("dev"), "fluxstack/helm/charted"),
		"--kubeconfig", p.cluster.Kubeconfig, "-n", "team")
	for name, want := range map[string]string{"https": "a-token", "ssh": "a-key", "charted": "a-token"} {
		if got := p.gitLogin("team", name); got != "git.example.com "+want {
			p.Errorf("the run %s logs in with %q", name, got)
		}
	}

	p.operate("team", "queue")
	expectSame := p.watch("secret team/out")
	// The garbage collector is slow to learn of a new kind, so the Secret's being there would not prove enough.
	p.expectField("secret team/out", "<nil>", "metadata", "ownerReferences")
	synth("renamed")
	p.converge()
	p.expectGone("terraform team/queue")
	expectSame()
	p.expectValues("team/out", map[string]string{"URL": "an-output"})
	p.expectAbsent("state", p.state(), "YW4tb3V0cHV0") // the output, as the Secret holds it
}
