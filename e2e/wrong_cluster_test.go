//go:build cluster

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/synthtest"
)

const wrongCluster = "this is not the cluster that the stack"

// pointAt makes the project's own kubeconfig a copy of another.
func (p *project) pointAt(kubeconfig string) {
	p.write("kubeconfig", string(must(os.ReadFile(kubeconfig))))
}

func (p *project) forgetInventory() {
	p.Helper()
	if output, err := p.terraform.Command(p.ctx(), "state", "rm", "fluxstack_inventory.main").CombinedOutput(); err != nil {
		p.Fatalf("%v\n%s", err, output)
	}
}

func TestStateThatMeetsAnotherClusterHarmsNothingOfAnyoneElses(t *testing.T) {
	p := newProject(t, "tofu")
	other := p.beside(emptyCluster(p))
	synth := func(objects ...string) {
		objects = append(objects, "apiVersion: v1\nkind: Namespace\nmetadata: {name: default, labels: {team: shop}}")
		p.write("app.yaml", inOneFile(objects...))
		p.synth("%s", p.stateInCluster("dev")+`cluster: {kubeconfig: kubeconfig, currentContext: true}
manifests: {app: {sources: [app.yaml]}}
secrets: {db: {data: {password: ours}}}`)
	}
	p.pointAt(p.cluster.Kubeconfig)
	synth(configMapYAML("settings", "1"), configMapYAML("removed", "1"))
	p.apply()
	synth(configMapYAML("settings", "2"))
	saved := p.plan()

	other.kubectlApply(inOneFile(configMapYAML("settings", "theirs"), configMapYAML("removed", "theirs")))
	other.kubectl("create", "secret", "generic", "db", "--from-literal=password=theirs")
	p.pointAt(other.cluster.Kubeconfig)
	_, err := p.terraform.Apply(p.ctx(), saved.File)
	p.expectError(err, "this is not the cluster that the plan was made for")
	p.applyFailsWith(wrongCluster, "did not make: ConfigMap default/settings Secret default/db Check",
		"terraform state rm fluxstack_inventory.main")
	_, err = p.terraform.Destroy(p.ctx(), "-refresh=false")
	p.expectError(err, wrongCluster)
	other.expectField("configmap settings", "theirs", "data", "value")
	other.expectField("secret db", "dGhlaXJz", "data", "password")

	p.forgetInventory()
	p.converge()
	other.expectField("configmap settings", "2", "data", "value")
	other.get("configmap removed")
	p.destroy()
	other.expectGone("configmap settings", "secret db")
	p.expectField("configmap settings", "1", "data", "value")
}

// synthWithKey declares a ConfigMap and, if it has a name, a deploy key. The kubeconfig is an output of a resource, so
// a plan that changes it does not know the connection.
func (p *project) synthWithKey(kubeconfig, key string) {
	p.Helper()
	synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
		made := cdktf.NewTerraformResource(stack, new("cloud"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
		made.AddOverride(new("input"), kubeconfig)
		target, err := cluster.New(stack, "main", cluster.Config{Kubeconfig: *made.GetStringAttribute(new("output")), CurrentContext: true})
		if err != nil {
			return err
		}
		if key != "" {
			config := deploykey.Config{Cluster: target, URL: "git@gitlab.com:acme/fleet.git", Register: deploykey.None}
			if _, err := deploykey.New(stack, key, config); err != nil {
				return err
			}
		}
		_, err = manifestset.New(stack, "app", manifestset.Config{Cluster: target, Sources: []manifestset.Source{{Inline: configMapYAML("settings", "1")}}})
		return err
	}).Write(p.stackDir("dev"))
	p.use("dev")
}

func TestAClusterThatIsMadeAfreshIsFilledAndAnothersDeployKeyIsSafe(t *testing.T) {
	p := newProject(t, "terraform")
	other := p.beside(emptyCluster(p))
	p.synthWithKey(p.cluster.Kubeconfig, "")
	p.apply()

	other.kubectlApply(configMapYAML("settings", "theirs"))
	p.pointAt(other.cluster.Kubeconfig)
	p.synthWithKey(filepath.Join(p.dir, "kubeconfig"), "git")
	p.applyFails(wrongCluster)
	other.expectField("configmap settings", "theirs", "data", "value")
	other.expectGone("secret git")
	other.kubectl("delete", "configmap", "settings")
	p.converge()
	other.get("secret git")

	// The ConfigMap there is the stack's own. The Secret has the name of a key that is leaving.
	p.kubectl("create", "secret", "generic", "git", "--from-literal=identity=theirs")
	p.pointAt(p.cluster.Kubeconfig)
	p.synthWithKey(filepath.Join(p.dir, "kubeconfig"), "renamed")
	p.applyFailsWith(wrongCluster, "did not make: Secret default/git Check")
	p.kubectl("delete", "secret", "git")
	p.destroy()
	p.get("configmap settings")
}

func TestWithoutAUIDToCompareTheStacksObjectsTellTheCluster(t *testing.T) {
	p := newProject(t, "terraform")
	other := p.beside(emptyCluster(p))
	other.kubectlApply(configMapYAML("settings", "theirs"))
	p.write("app.yaml", configMapYAML("settings", "1"))
	synth := func() {
		p.synth("cluster: {kubeconfig: kubeconfig, currentContext: true}\nmanifests: {app: {sources: [app.yaml]}}")
	}
	p.pointAt(must(p.cluster.NamespaceAdmin("default")))
	synth()
	p.apply()
	p.pointAt(must(other.cluster.NamespaceAdmin("default")))
	p.planFails(wrongCluster)

	// Earlier versions did not remember the cluster.
	state := string(must(os.ReadFile(filepath.Join(p.dir, "terraform.dev.tfstate"))))
	earlier := regexp.MustCompile(`"cluster": "@\w+",`).ReplaceAllString(state, "")
	if earlier == state {
		p.Fatalf("the state names no cluster:\n%s", state)
	}
	p.write("terraform.dev.tfstate", earlier)
	p.planFails(wrongCluster)

	// The same cluster has another address here, and what exists there is adopted as ever.
	p.pointAt(must(p.cluster.Proxy()).Kubeconfig)
	p.expectNoChanges()
	p.kubectlApply(configMapYAML("adopted", "by hand"))
	p.write("app.yaml", inOneFile(configMapYAML("settings", "1"), configMapYAML("adopted", "1")))
	synth()
	p.converge()
}
