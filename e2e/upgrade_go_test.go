//go:build cluster

package e2e

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/synthtest"
)

// synthGoCluster is synthGo for a test that sets more of the cluster than the way in.
func (p *project) synthGoCluster(config cluster.Config, fill func(cdktf.TerraformStack, *cluster.Cluster) error) {
	p.Helper()
	config.Kubeconfig, config.Context = p.cluster.Kubeconfig, p.cluster.Context
	stack := synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
		target, err := cluster.New(stack, "main", config)
		if err != nil {
			return err
		}
		return fill(stack, target)
	})
	stack.Write(p.stackDir("dev"))
	p.use("dev")
}

func TestAGoProgramNeedsKeepProvidersEvenWithLocalState(t *testing.T) {
	p := newProject(t, "tofu")
	addSet := func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
		_, err := manifestset.New(stack, "set", manifestset.Config{Cluster: target, Sources: []manifestset.Source{{Inline: configMap("a", "1")}}})
		return err
	}
	p.synthGoCluster(cluster.Config{Engine: cluster.Kubectl}, addSet)
	p.apply()
	expectSame := p.watch("configmap a")

	p.synthGoCluster(cluster.Config{}, addSet)
	p.expectRefused("Provider configuration not present")
	p.synthGoCluster(cluster.Config{KeepProviders: []string{"kubectl", "kubernetes", "helm"}}, addSet)
	p.apply()
	expectSame()
	p.synthGoCluster(cluster.Config{}, addSet)
	p.expectNoChanges()
}

func TestADeployKeyGoesFromGeneratedToTheUsersOwnAndBack(t *testing.T) {
	p := newProject(t, "terraform")
	host := labtest.GitHost(p)
	synth := func(config deploykey.Config) {
		config.URL = host.SSHURL(fleet)
		config.KnownHosts.Text = host.KnownHosts
		p.synthGoCluster(cluster.Config{KeepProviders: []string{"kubernetes"}}, func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
			config.Cluster = target
			_, err := deploykey.New(stack, "git", config)
			return err
		})
	}
	generated := deploykey.Config{Register: deploykey.None}
	synth(generated)
	p.apply()
	expectSame := p.watch("secret git")

	synth(deploykey.Config{PrivateKey: value.Text(p.cluster.ClientKey)})
	p.converge()
	expectSame()
	values := p.secretValues("git")
	if values["identity"] != p.cluster.ClientKey || values["identity.pub"] != "" {
		p.Fatal("the Secret still holds a half of the generated key")
	}

	synth(generated)
	p.expectRefused("kubectl delete secret git --namespace default")
	p.kubectl("delete", "secret", "git", "--namespace", "default")
	p.converge()
	if p.secretValues("git")["identity.pub"] == "" {
		p.Error("no key was generated")
	}
}

func TestADeployKeyThatRotatesWhileLeavingEngineNativeIsRegistered(t *testing.T) {
	p := newProject(t, "tofu")
	f := &fluxProject{project: p, host: labtest.GitHost(p)}
	f.commit(fleet, "main", map[string]string{"README.md": "The host takes keys only for a repository that exists."})
	p.setenv("GITLAB_TOKEN", f.host.Token)
	applyKey := func(config cluster.Config, rotation string) (private string) {
		p.synthGoCluster(config, func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
			key := deploykey.Config{Cluster: target, URL: f.host.SSHURL(fleet), Register: deploykey.GitLab, APIURL: f.host.GitLabURL, Rotation: rotation}
			key.KnownHosts.Text = f.host.KnownHosts
			_, err := deploykey.New(stack, "git", key)
			return err
		})
		p.apply()
		return f.expectOneKey(fleet, "git")
	}
	first := applyKey(cluster.Config{}, "first")
	second := applyKey(cluster.Config{Engine: cluster.Kubectl, KeepProviders: []string{"fluxstack"}}, "second")
	if first == second {
		p.Error("the key did not change")
	}
}
