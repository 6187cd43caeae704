package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/lab/kube"
	"github.com/fluxstack/fluxstack/internal/lab/labtest"
	"github.com/fluxstack/fluxstack/synthtest"
)

// allProviders goes through kubectl, kubernetes and helm.
var allProviders = documents(configMap("a", "1"), secretYAML("hunter2"), job("once", "ttlSecondsAfterFinished: 600", "run"))

var allProvidersObjects = []string{"configmap a", "secret login", "job once"}

// beside is the same project, looking at another cluster.
func (p *project) beside(other *kube.Cluster) *project {
	return &project{T: p.T, cluster: other}
}

// temptWith offers Terraform another cluster in each way that a developer's machine might.
func (p *project) temptWith(developers *kube.Cluster) {
	p.ok(os.MkdirAll(filepath.Join(p.home, ".kube"), 0o755))
	p.ok(os.Symlink(developers.Kubeconfig, filepath.Join(p.home, ".kube", "config")))
	for _, name := range []string{"KUBECONFIG", "KUBE_CONFIG", "KUBE_CONFIG_PATH"} {
		p.setenv(name, developers.Kubeconfig)
	}
}

func (p *project) writePlugin(name, token string) {
	p.write(name, fmt.Sprintf("#!/bin/sh\necho \"$@\" > %q\necho '{\"apiVersion\":\"client.authentication.k8s.io/v1beta1\",\"kind\":\"ExecCredential\",\"status\":{\"token\":\"%s\"}}'\n",
		filepath.Join(p.dir, name+".args"), token))
}

func TestTwoClustersTakeTheSameYAMLByTokenCertificateAndPlugin(t *testing.T) {
	onBoth(t, func(p *project) {
		second := p.beside(labtest.Cluster(p))
		p.write("set.yaml", allProviders)
		p.write("second-ca.pem", second.cluster.CA)
		p.write("client.key", second.cluster.ClientKey)
		p.writePlugin("bin/login", second.cluster.Token)
		p.setenv("TF_VAR_token", p.cluster.Token)
		stack := func(secondLogin string) {
			p.synth(`cluster: {host: %q, ca: %q, token: {variable: token}}
clusters:
  second: {host: %q, ca: {file: second-ca.pem}, %s}
manifests:
  here: {sources: [set.yaml]}
  there: {sources: [set.yaml], cluster: second}`, p.cluster.Host, base64.StdEncoding.EncodeToString([]byte(p.cluster.CA)), second.cluster.Host, secondLogin)
		}
		stack(fmt.Sprintf("certificates: {certificate: %q, key: {file: client.key}}", second.cluster.ClientCertificate))
		p.converge()
		p.watch(allProvidersObjects...)
		second.watch(allProvidersObjects...)

		stack(`exec: {command: bin/login, args: ["$(not a shell)", "${literal}"]}`)
		p.expectNoChanges()
		if args := string(must(os.ReadFile(filepath.Join(p.dir, "bin/login.args")))); args != "$(not a shell) ${literal}\n" {
			p.Errorf("the plugin got %q", args)
		}
		p.expectUnseen(p.cluster.Token, second.cluster.Token, second.cluster.ClientKey)
		p.destroy()
		second.expectGone(allProvidersObjects...)
	})
}

func TestAGivenHostNeverFallsBackToTheDevelopersKubeconfig(t *testing.T) {
	onBoth(t, func(p *project) {
		developers := p.beside(labtest.Cluster(p))
		p.temptWith(developers.cluster)
		p.write("set.yaml", allProviders)
		p.setenv("TF_VAR_token", "wrong")
		p.synth("cluster: {host: %q, ca: %q, token: {variable: token}}\nmanifests:\n  set: {sources: [set.yaml]}", p.cluster.Host, p.cluster.CA)
		p.applyFails("Unauthorized")
		p.setenv("TF_VAR_token", p.cluster.Token)
		p.converge()
		p.watch(allProvidersObjects...)
		developers.expectGone(allProvidersObjects...)

		// Nor does a named context give way to the providers' own variables.
		p.setenv("KUBE_HOST", developers.cluster.Host)
		p.setenv("KUBE_TOKEN", developers.cluster.Token)
		p.synth("manifests:\n  set: {sources: [set.yaml]}")
		p.expectNoChanges()
	})
}

func TestAClusterMadeByTheSameApplyNeedsNoServerToPlan(t *testing.T) {
	onBoth(t, func(p *project) {
		developers := p.beside(labtest.Cluster(p))
		p.temptWith(developers.cluster)
		stack := synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
			// Its outputs are unknown until it is applied, as a cloud cluster's are.
			made := cdktf.NewTerraformResource(stack, new("cloud"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
			made.AddOverride(new("input"), map[string]string{
				"endpoint": strings.TrimPrefix(p.cluster.Host, "https://"), "ca": base64.StdEncoding.EncodeToString([]byte(p.cluster.CA)), "token": p.cluster.Token,
			})
			output := func(name string) string { return *made.GetStringAttribute(new("output." + name)) }
			target, err := cluster.New(stack, "main", cluster.Config{
				GKE: &cluster.GKE{}, Host: output("endpoint"), CA: value.Text(output("ca")), Token: value.Text(output("token")),
				DependsOn: []cdktf.ITerraformDependable{made},
			})
			if err != nil {
				return err
			}
			if _, err = manifestset.New(stack, "direct", manifestset.Config{Cluster: target, Sources: []manifestset.Source{{Inline: documents(allProviders, kettleDefinition, kettle("v1", 1))}}}); err != nil {
				return err
			}
			_, err = manifestset.New(stack, "bundled", manifestset.Config{Cluster: target, Engine: manifestset.Helm, Sources: []manifestset.Source{{Inline: configMap("b", "1")}}})
			return err
		})
		stack.Write(p.stackDir("dev"))
		p.use("dev")
		p.apply(p.plan().File)
		p.expectNoChanges()
		p.watch(append(allProvidersObjects, "configmap b", "kettle blue")...)
		developers.expectGone(allProvidersObjects...)
		p.destroy()
	})
}

func TestEachCloudPresetLogsInThroughItsPlugin(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("set.yaml", allProviders)
	for _, variable := range p.command("true").Env {
		if path, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			p.setenv("PATH", filepath.Join(p.dir, "bin")+string(os.PathListSeparator)+path)
		}
	}
	for _, preset := range []struct{ config, plugin, args string }{
		{"gke: {}", "gke-gcloud-auth-plugin", ""},
		{"eks: {name: prod, region: eu-west-1, profile: ops}", "aws", "eks get-token --cluster-name prod --region eu-west-1 --output json --profile ops"},
		{"aks: {}", "kubelogin", "get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"},
	} {
		p.writePlugin("bin/"+preset.plugin, p.cluster.Token)
		p.synth("cluster: {host: %q, ca: %q, %s}\nmanifests:\n  set: {sources: [set.yaml]}", p.cluster.Host, p.cluster.CA, preset.config)
		p.converge()
		if args := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(p.dir, "bin", preset.plugin+".args"))))); args != preset.args {
			t.Errorf("%s got %q, want %q", preset.plugin, args, preset.args)
		}
	}
}

func TestTheKubernetesBackendKeepsStateInTheClusterAndLocksIt(t *testing.T) {
	onBoth(t, func(p *project) {
		var held atomic.Bool
		held.Store(true)
		p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
		p.write("web.yaml", workload("Deployment", "", "web:1"))
		p.synth("backend: {kubernetes: {secret_suffix: dev}}\nmanifests:\n  web: {sources: [web.yaml]}")
		result := p.applyInBackground()
		p.eventually("the apply is under way", func() bool { return p.find("deployment web") != nil })
		_, err := p.terraform.Plan(p.ctx())
		p.expectError(err, "Error acquiring the state lock")
		held.Store(false)
		p.ok(<-result)
		p.expectNoChanges()
		p.get("secret tfstate-default-dev")
		if local := must(filepath.Glob(filepath.Join(p.dir, "*.tfstate"))); local != nil {
			p.Errorf("there is local state too: %v", local)
		}
	})
}
