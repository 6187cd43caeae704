//go:build cluster

package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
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
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/synthtest"
)

var (
	// On engine kubectl, registryProviders goes through kubectl, kubernetes and helm.
	registryProviders = documents(configMap("a", "1"), secretYAML("hunter2"), job("once", "ttlSecondsAfterFinished: 600", "run"))
	nativeProvider    = configMap("native", "1")

	allProvidersObjects = []string{"configmap a", "secret login", "job once", "configmap native"}
)

// allProviders reads the files of writeAllProviders.
const allProviders = `manifests:
  registry: {sources: [registry.yaml], engine: kubectl}
  native: {sources: [native.yaml]}`

func (p *project) writeAllProviders() {
	p.write("registry.yaml", registryProviders)
	p.write("native.yaml", nativeProvider)
}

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
	p.write(name,
		fmt.Sprintf("#!/bin/sh\necho \"$@\" > %q\necho '{\"apiVersion\":\"client.authentication.k8s.io/v1beta1\",\"kind\":\"ExecCredential\",\"status\":{\"token\":\"%s\"}}'\n",
			filepath.Join(p.dir, name+".args"), token))
}

func TestTwoClustersTakeTheSameYAMLByTokenCertificateAndPlugin(t *testing.T) {
	onEither(t, func(p *project) {
		second := p.beside(emptyCluster(p))
		p.writeAllProviders()
		p.write("second-ca.pem", second.cluster.CA)
		p.write("client.key", second.cluster.ClientKey)
		p.writePlugin("bin/login", second.cluster.Token)
		p.setenv("TF_VAR_token", p.cluster.Token)
		stack := func(secondLogin string) {
			p.synth(`cluster: {host: %q, ca: %q, token: {variable: token}}
clusters:
  second: {host: %q, ca: {file: second-ca.pem}, %s}
%s
  registry-there: {sources: [registry.yaml], engine: kubectl, cluster: second}
  native-there: {sources: [native.yaml], cluster: second}`, p.cluster.Host, base64.StdEncoding.EncodeToString([]byte(p.cluster.CA)), second.cluster.Host, secondLogin, allProviders)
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
	onEither(t, func(p *project) {
		developers := p.beside(emptyCluster(p))
		p.temptWith(developers.cluster)
		p.writeAllProviders()
		p.setenv("TF_VAR_token", "wrong")
		// A refusal by our provider ends the plan, before the others have tried.
		for _, sets := range []string{"manifests: {registry: {sources: [registry.yaml], engine: kubectl}}", "manifests: {native: {sources: [native.yaml]}}", allProviders} {
			p.synth("cluster: {host: %q, ca: %q, token: {variable: token}}\n%s", p.cluster.Host, p.cluster.CA, sets)
			p.applyFails("Unauthorized")
		}
		p.setenv("TF_VAR_token", p.cluster.Token)
		p.converge()
		p.watch(allProvidersObjects...)
		developers.expectGone(allProvidersObjects...)

		// Nor does a named context give way to the providers' own variables.
		p.setenv("KUBE_HOST", developers.cluster.Host)
		p.setenv("KUBE_TOKEN", developers.cluster.Token)
		p.synth(allProviders)
		p.expectNoChanges()
	})
}

func TestAClusterMadeByTheSameApplyNeedsNoServerToPlan(t *testing.T) {
	onEither(t, func(p *project) {
		developers := p.beside(emptyCluster(p))
		p.temptWith(developers.cluster)
		stack := synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
			// Its outputs are unknown until it is applied, as a cloud cluster's are.
			made := cdktf.NewTerraformResource(stack, new("cloud"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
			made.AddOverride(new("input"), map[string]string{
				"endpoint": strings.TrimPrefix(p.cluster.Host, "https://"),
				"ca":       base64.StdEncoding.EncodeToString([]byte(p.cluster.CA)), "token": p.cluster.Token,
			})
			output := func(name string) string { return *made.GetStringAttribute(new("output." + name)) }
			target, err := cluster.New(stack, "main", cluster.Config{
				GKE: &cluster.GKE{}, Host: output("endpoint"), CA: value.Text(output("ca")), Token: value.Text(output("token")),
				DependsOn: []cdktf.ITerraformDependable{made},
			})
			if err != nil {
				return err
			}
			for engine, text := range map[manifestset.Engine]string{
				manifestset.Native:  documents(nativeProvider, kettleDefinition, kettle("v1", 1)),
				manifestset.Kubectl: documents(registryProviders, strings.Replace(kettle("v1", 1), "blue", "red", 1)),
				manifestset.Helm:    configMap("b", "1"),
			} {
				if _, err := manifestset.New(stack, string(engine), manifestset.Config{Cluster: target, Engine: engine, Sources: []manifestset.Source{{Inline: text}}}); err != nil {
					return err
				}
			}
			return nil
		})
		stack.Write(p.stackDir("dev"))
		p.use("dev")
		p.apply(p.plan().File)
		p.expectNoChanges()
		p.watch(append(allProvidersObjects, "configmap b", "kettle blue", "kettle red")...)
		developers.expectGone(allProvidersObjects...)
		p.destroy()
	})
}

func TestEachCloudPresetLogsInThroughItsPlugin(t *testing.T) {
	p := newProject(t, "terraform")
	p.writeAllProviders()
	for _, variable := range p.command("true").Env {
		if path, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			p.setenv("PATH", filepath.Join(p.dir, "bin")+string(os.PathListSeparator)+path)
		}
	}
	for _, preset := range []struct{ config, plugin, args string }{
		{"gke: {}", "gke-gcloud-auth-plugin", ""},
		{"eks: {name: prod, region: eu-west-1, profile: ops}", "aws",
			"eks get-token --cluster-name prod --region eu-west-1 --output json --profile ops"},
		{"aks: {}", "kubelogin", "get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"},
	} {
		p.writePlugin("bin/"+preset.plugin, p.cluster.Token)
		p.synth("cluster: {host: %q, ca: %q, %s}\n%s", p.cluster.Host, p.cluster.CA, preset.config, allProviders)
		p.converge()
		args := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(p.dir, "bin", preset.plugin+".args")))))
		if args != preset.args {
			t.Errorf("%s got %q, want %q", preset.plugin, args, preset.args)
		}
	}
}

// expectReached applies a new value through our provider alone.
func (p *project) expectReached(value string) {
	p.Helper()
	p.converge()
	p.expectField("configmap native", value, "data", "value")
}

// reachBy synthesizes a stack that has a new value for expectReached.
func (p *project) reachBy(value, format string, args ...any) {
	p.Helper()
	p.write("native.yaml", configMap("native", value))
	p.synth("cluster: {%s}\nmanifests: {native: {sources: [native.yaml]}}", fmt.Sprintf(format, args...))
}

func TestTheCurrentContextOfTheDefaultKubeconfigIsTakenOnRequest(t *testing.T) {
	p := newProject(t, "tofu")
	p.ok(files.Write(filepath.Join(p.home, ".kube", "config"), must(os.ReadFile(p.cluster.Kubeconfig)), files.Private))
	p.reachBy("current", "currentContext: true")
	p.expectReached("current")
	p.reachBy("mistyped", "context: lba")
	p.applyFails("lba")
}

func TestAPluginGetsItsEnvironmentAndItsAPIVersion(t *testing.T) {
	p := newProject(t, "tofu")
	p.write("bin/login", `#!/bin/sh
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' "$LOGIN"`)
	p.reachBy("plugin", "host: %q, ca: %q, exec: {command: bin/login, env: {LOGIN: %q}, apiVersion: client.authentication.k8s.io/v1}",
		p.cluster.Host, p.cluster.CA, p.cluster.Token)
	p.expectReached("plugin")
}

// startTunnel starts an HTTP proxy that leads to the project's cluster, whichever host is asked for.
func (p *project) startTunnel() (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		upstream, err := net.Dial("tcp", strings.TrimPrefix(p.cluster.Host, "https://"))
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer upstream.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))
	p.Cleanup(server.Close)
	return server.URL
}

func TestAHostIsReachedThroughAProxyAndUnderAnotherName(t *testing.T) {
	p := newProject(t, "terraform")
	p.setenv("TF_VAR_token", p.cluster.Token)
	// Without the proxy, this host is no cluster.
	decoy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(decoy.Close)
	const way = "host: %q, ca: %q, token: {variable: token}, proxyURL: %q, serverName: %s"
	host, proxy := decoy.Listener.Addr().String(), p.startTunnel()
	p.reachBy("proxied", way, host, p.cluster.CA, proxy, "impostor")
	p.applyFails("impostor")
	p.reachBy("proxied", way, host, p.cluster.CA, proxy, "127.0.0.1")
	p.expectReached("proxied")
}

// No pod runs here, so the generated kubeconfig is pointed at this cluster and at a stand-in for the pod's files.
func TestInClusterLogsInWithThePodsFiles(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("serviceaccount/ca.crt", p.cluster.CA)
	p.write("serviceaccount/token", p.cluster.Token)
	p.reachBy("inside", "inCluster: true")
	const kubeconfig = "cdktf.out/stacks/dev/fluxstack/in-cluster.kubeconfig"
	generated := string(must(os.ReadFile(filepath.Join(p.dir, kubeconfig))))
	local := strings.NewReplacer("https://kubernetes.default.svc", p.cluster.Host, "/var/run/secrets/kubernetes.io",
		p.dir).Replace(generated)
	if !strings.Contains(local, p.cluster.Host) || strings.Count(local, p.dir) != 2 {
		t.Fatalf("want a pod's server, CA and token in:\n%s", generated)
	}
	p.write(kubeconfig, local)
	p.expectReached("inside")
}

func TestTheKubernetesBackendKeepsStateInTheClusterAndLocksIt(t *testing.T) {
	onEither(t, func(p *project) {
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
