//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestEveryProviderAndTheBackendMergeTheFilesOfKUBECONFIG(t *testing.T) {
	onEither(t, func(p *project) {
		// Only the merge logs in: the first file names the context and has the right user, and the second has the cluster.
		p.write("kube/the first", fmt.Sprintf(`current-context: merged
contexts: [{name: merged, context: {cluster: %s, user: %[1]s}}]
users: [{name: %[1]s, user: {token: %q}}]`, p.cluster.Context, p.cluster.Token))
		wrongToken := strings.ReplaceAll(string(must(os.ReadFile(p.cluster.Kubeconfig))), p.cluster.Token, "wrong")
		p.write("kube/second", strings.Replace(wrongToken, "current-context: ", "current-context: not-", 1))
		p.ok(files.Write(filepath.Join(p.home, ".kube", "config"), []byte(wrongToken), files.Private))
		list := "kube/missing::kube/the first:" + filepath.Join(p.dir, "kube/second")
		p.setenv("KUBECONFIG", list)
		p.writeAllProviders()
		p.write("typed.yaml", configMap("typed", "1"))
		p.synth("cluster: {currentContext: true}\nbackend: {kubernetes: {secret_suffix: dev}}\n%s\n  typed: {sources: [typed.yaml], engine: kubernetes}",
			allProviders)
		p.converge()
		p.watch(append(allProvidersObjects, "configmap typed", "secret tfstate-default-dev")...)

		p.setenv("KUBECONFIG", "kube/second")
		p.planFails("KUBECONFIG has changed since synthesis")

		p.setenv("KUBECONFIG", list)
		p.setenv("KUBE_CONFIG_PATH", "kube/second")
		output, _ := p.command(must(binary()), "synth").CombinedOutput()
		p.expectError(fmt.Errorf("%s", output), "would prefer KUBE_CONFIG_PATH")
	})
}

func TestAKubeconfigThatTheSameApplyWritesNeedNotExistToPlan(t *testing.T) {
	p := newProject(t, "terraform")
	later := filepath.Join(p.dir, "later")
	stack := synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
		// As with a local_file, its path is known in the plan, and the file is not there.
		writer := cdktf.NewTerraformResource(stack, new("writer"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
		writer.AddOverride(new("input"), later)
		writer.AddOverride(new("provisioner"), map[string]any{"local-exec": map[string]any{"command": fmt.Sprintf("cp %q %q", p.cluster.Kubeconfig, later)}})
		target, err := cluster.New(stack, "main", cluster.Config{
			Kubeconfig: *writer.GetStringAttribute(new("input")), Context: p.cluster.Context, Engine: cluster.Kubectl,
		})
		if err != nil {
			return err
		}
		_, err = manifestset.New(stack, "set", manifestset.Config{Cluster: target, Sources: []manifestset.Source{{Inline: secretYAML("hunter2")}}})
		return err
	})
	stack.Write(p.stackDir("dev"))
	p.use("dev")
	// The pinned provider only logs what later ones refuse.
	log := filepath.Join(p.dir, "plan.log")
	p.setenv("TF_LOG", "trace")
	p.setenv("TF_LOG_PATH", log)
	plan := p.plan()
	p.setenv("TF_LOG", "off")
	if strings.Contains(string(must(os.ReadFile(log))), "refers to an invalid path") {
		t.Error("the kubernetes provider was given a path with no file")
	}
	p.apply(plan.File)
	p.get("secret login")
	p.expectNoChanges()
}
