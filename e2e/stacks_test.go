//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// stateInCluster is the line that keeps a stack's state in the project's cluster, whatever the stack connects to.
func (p *project) stateInCluster(suffix string) string {
	return fmt.Sprintf("backend: {kubernetes: {secret_suffix: %s, config_path: %q}}\n", suffix, p.cluster.Kubeconfig)
}

// neighbour is another project on the same cluster.
func (p *project) neighbour() *project {
	return &project{T: p.T, cli: p.cli, dir: p.TempDir(), home: p.home, cluster: p.cluster}
}

// applyAs applies a project's only stack, with remote state and ConfigMaps of these names.
func (p *project) applyAs(stack, state string, names ...string) {
	p.Helper()
	objects := []string{configMapYAML("own-"+state, "1")}
	for _, name := range names {
		objects = append(objects, configMapYAML(name, "1"))
	}
	p.write("app.yaml", inOneFile(objects...))
	settings := fmt.Sprintf("cluster: {kubeconfig: %q, currentContext: true}\nmanifests: {app: {sources: [app.yaml]}}\n",
		p.cluster.Kubeconfig)
	p.write("fluxstack.yaml", "stacks:\n  "+stack+":\n"+indent(settings+p.stateInCluster(state), "    "))
	p.fluxstack("synth")
	p.use(stack)
	p.apply()
}

func TestOfTheStacksThatDeclareAnObjectOnlyTheLastDeletesIt(t *testing.T) {
	first := newProject(t, "terraform")
	second := first.neighbour()
	first.applyAs("platform", "first", "dropped", "destroyed", "moved")
	same := first.watch("configmap dropped", "configmap destroyed", "configmap moved")
	second.applyAs("shop", "second", "dropped", "destroyed", "moved")
	first.expectNoChanges()
	second.applyAs("shop", "second", "destroyed", "moved")
	first.applyAs("platform", "first", "dropped", "destroyed")
	second.expectNoChanges()
	first.expectNoChanges()
	same()
	second.destroy()
	first.expectGone("configmap moved")
	first.get("configmap destroyed")
	first.expectNoChanges()
	first.destroy()
	first.expectGone("configmap dropped", "configmap destroyed")
}

func TestAStackOfTheSameNameHoldsAnObjectOnlyIfItIsStillApplied(t *testing.T) {
	first := newProject(t, "tofu")
	second := first.neighbour()
	first.applyAs("prod", "first", "shared", "lost")
	second.applyAs("prod", "second", "shared")
	first.planShows("ConfigMap default/shared: is marked as shared with the stack prod")
	first.converge()
	second.expectNoChanges()
	second.applyAs("prod", "second", "lost")
	first.get("configmap shared")

	// The first state is never used again.
	second.destroy()
	first.expectGone("configmap lost")
}

func TestARenamedClusterLosesNothingWithRemoteState(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("app.yaml", configMapYAML("settings", "1"))
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	p.write("chart/templates/shop.yaml", configMapYAML("of-chart", "1"))
	connection := fmt.Sprintf("kubeconfig: %q, currentContext: true", p.cluster.Kubeconfig)
	const state = "backend: {kubernetes: {secret_suffix: dev}}\n"
	synth := func(clusters, in string) {
		parts := fmt.Sprintf("\nmanifests: {app: {sources: [app.yaml], cluster: %s}}\nreleases: {shop: {chart: chart, cluster: %[1]s}}",
			in)
		p.write("fluxstack.yaml", "stacks:\n  dev:\n"+indent(state+clusters+parts, "    "))
		p.resynth()
	}
	synth("cluster: {"+connection+"}", "main")
	p.apply()
	same := p.watch("configmap settings", "configmap of-chart")
	synth("clusters: {prod: {formerName: main, "+connection+"}}", "prod")
	p.expectNoChanges()

	// This is what Terraform's error advises without formerName.
	synth("cluster: {"+connection+"}\nclusters: {prod: {"+connection+"}}", "prod")
	p.converge()
	same()
	p.destroy()
	p.expectGone("configmap settings", "configmap of-chart")
}

func TestADeployKeyFollowsItsClusterToANewName(t *testing.T) {
	p := newProject(t, "tofu")
	f := &fluxProject{project: p, host: labtest.GitHost(p)}
	f.commit(fleet, "main", map[string]string{"README.md": "The host takes keys only for a repository that exists."})
	p.setenv("GITLAB_TOKEN", f.host.Token)
	key := deploykey.Config{URL: f.host.SSHURL(fleet), Register: deploykey.GitLab, APIURL: f.host.GitLabURL}
	key.KnownHosts.Text = f.host.KnownHosts
	p.synthGo(func(stack cdktf.TerraformStack, main *cluster.Cluster) (err error) {
		key.Cluster = main
		_, err = deploykey.New(stack, "git", key)
		return err
	})
	p.apply()
	same := p.watch("secret git")
	p.synthGo(func(stack cdktf.TerraformStack, _ *cluster.Cluster) (err error) {
		if key.Cluster, err = cluster.New(stack, "prod", cluster.Config{Kubeconfig: p.cluster.Kubeconfig, Context: p.cluster.Context}); err != nil {
			return err
		}
		_, err = deploykey.New(stack, "git", key)
		return err
	})
	p.converge()
	same()
	f.expectOneKey(fleet, "git")
}

func TestASavedPlanIsRefusedOnceASecretsValuesHaveChanged(t *testing.T) {
	onEither(t, func(p *project) {
		synth := func(password string) { p.synth("secrets: {db: {data: {password: %s}}}", password) }
		synth("reviewed")
		plan := p.plan()
		digest := regexp.MustCompile(`[0-9a-f]{64}`).FindString(string(must(os.ReadFile(filepath.Join(p.stackDir("dev"), tfdoc.SecretsCheckFile)))))
		synth("unreviewed")
		output, err := p.terraform.Apply(p.ctx(), plan.File)
		p.expectError(err, "A Secret's values have changed since this plan was made")
		p.expectGone("secret db")
		if regexp.MustCompile(`[0-9a-f]{64}`).MatchString(output) {
			p.Errorf("the error prints a hash:\n%s", output)
		}

		synth("reviewed")
		p.apply(p.plan().File)
		p.expectNoChanges()
		p.expectUnseen("reviewed", digest)
		p.synth("")
		p.converge()
		p.expectGone("secret db")
	})
}
