//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

var engines = []string{"native", "kubectl", "helm", "kubernetes"}

// expectMatchesKubectl requires that kubectl would change nothing, but for Jobs that have deleted themselves.
// kubectl needs --force-conflicts for fields that the server fills in, whoever else applied them.
func (p *project) expectMatchesKubectl(args ...string) {
	p.Helper()
	diff := p.command(must(tools.Path("kubectl")),
		append([]string{"--kubeconfig", p.cluster.Kubeconfig, "diff", "--server-side", "--force-conflicts"}, args...)...)
	var stderr strings.Builder
	diff.Stderr = &stderr
	output, _ := diff.Output()
	if diff.ProcessState.ExitCode() > 1 {
		p.Fatalf("kubectl diff failed: %.3000s", stderr.String())
	}
	for _, change := range strings.Split("\n"+string(output), "\ndiff -u")[1:] {
		if !strings.Contains(change, "@@ -0,0") || !strings.Contains(change, "ttlSecondsAfterFinished") {
			p.Errorf("kubectl would change %.2000s", change)
		}
	}
}

// expectOnlyKeptKinds requires that of the given manifests only CRDs, Namespaces and volumes are left.
func (p *project) expectOnlyKeptKinds(args ...string) {
	p.Helper()
	for name := range strings.FieldsSeq(p.kubectl(append([]string{"get", "--ignore-not-found", "-o", "name"}, args...)...)) {
		kind, _, _ := strings.Cut(strings.Replace(name, "/", ".", 1), ".")
		if !slices.Contains([]string{"customresourcedefinition", "namespace", "persistentvolume", "persistentvolumeclaim"},
			kind) {
			p.Errorf("destroy left %s", name)
		}
	}
}

type install struct {
	path, namespace string
	// engine is the registry engine that it takes outside the full matrix. The large ones avoid the slow engines.
	engine string
	// hasOwnResources says that it holds custom resources of its own CRDs, which engine kubernetes must refuse.
	hasOwnResources bool
	// secret is one that a pod of the maker would create, and that other pods need.
	secret, maker string
}

var corpus = []install{
	{path: "argo-cd-ha", engine: "helm", namespace: "argocd", secret: "argocd/argocd-redis", maker: "argocd-redis-ha-haproxy"},
	{path: "cert-manager-crds", engine: "kubectl"},
	{path: "flannel", engine: "kubernetes"},
	{path: "gateway-api", engine: "helm", hasOwnResources: true},
	{
		path: "ingress-nginx", engine: "kubectl",
		secret: "ingress-nginx/ingress-nginx-admission", maker: "ingress-nginx-admission-create",
	},
	{path: "istio-bookinfo", engine: "helm"},
	{path: "kube-prometheus", engine: "kubernetes", hasOwnResources: true},
	{path: "local-path-provisioner", engine: "kubernetes"},
	{path: "metallb/metallb-native.yaml", engine: "kubectl", secret: "metallb-system/memberlist", maker: "controller"},
	{path: "metrics-server", engine: "kubectl"},
}

// runPods stands in for the install's pods, down to the Secret that one of them makes.
func (p *project) runPods(i install) {
	namespace, name, _ := strings.Cut(i.secret, "/")
	makeSecret := func() {
		_, _ = p.cluster.Kubectl("create", "secret", "generic", name, "-n", namespace, "--from-literal=auth=x")
	}
	p.cluster.RunWorkloads(p.Context(), kube.Workloads{OnJob: func(pod *corev1.Pod) {
		if pod.Labels["job-name"] == i.maker {
			makeSecret()
		}
	}})
	if i.secret != "" {
		go func() {
			_, err := p.cluster.Kubectl("wait", "--for=create", "deployment/"+i.maker, "-n", namespace, "--timeout=5m")
			if err == nil {
				makeSecret()
			}
		}()
	}
}

type corpusWay struct{ engine, cli string }

// corpusWays lets the CLIs take turns from one install to the next. The full matrix gives engine native both.
func corpusWays(turn int) (ways []corpusWay) {
	for m, engine := range engines {
		if fullMatrix || engine == "native" || engine == corpus[turn].engine {
			ways = append(ways, corpusWay{engine, tfrun.CLIs[(turn+m+1)%2]})
		}
	}
	ways = matrix(ways, corpusWay{"native", tfrun.CLIs[turn%2]})
	return ways
}

func TestEachPublishedInstallAppliesMatchesKubectlAndDestroys(t *testing.T) {
	t.Parallel()
	for n, i := range corpus {
		for _, way := range corpusWays(n) {
			engine, cli := way.engine, way.cli
			t.Run(fmt.Sprintf("%s on %s with %s", filepath.Base(i.path), engine, cli), func(t *testing.T) {
				source := labtest.Shared(t, "corpus/"+i.path)
				p := newProject(t, cli)
				p.describe("manifests:\n  install: {sources: [%q], engine: %s, namespace: %q}", source, engine, i.namespace)
				if engine == "kubernetes" && i.hasOwnResources {
					output, _ := p.command(must(binary())).CombinedOutput()
					p.expectError(fmt.Errorf("%s", output),
						"cannot plan a kind that the same stack installs; use engine: kubectl")
					return
				}
				reference := []string{"--recursive", "-f", source}
				if _, err := os.Stat(filepath.Join(source, "kustomization.yaml")); err == nil {
					reference = []string{"-k", source}
				}
				if i.namespace != "" {
					p.kubectl("create", "namespace", i.namespace)
					reference = append(reference, "-n", i.namespace)
				}
				p.runPods(i)
				p.resynth()
				p.converge()
				p.expectMatchesKubectl(reference...)
				p.destroy()
				p.expectOnlyKeptKinds(reference...)
			})
		}
	}
}

func TestResourcesBehindAWebhookComeLastAndStayInThePlanWhileItIsDown(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"native", "kubectl", "helm"} {
		t.Run(engine, func(t *testing.T) {
			source := labtest.Shared(t, "corpus/metallb")
			p := newProject(t, "terraform")
			p.runPods(corpus[slices.IndexFunc(corpus, func(i install) bool { return strings.HasPrefix(i.path, "metallb") })])
			rule := ""
			if engine == "native" {
				// It would give the webhook two minutes to start.
				rule = "{match: {kind: IPAddressPool}, timeout: 2s}, {match: {kind: L2Advertisement}, timeout: 2s}"
			}
			p.synth("manifests:\n  metallb: {sources: [%q], engine: %s, rules: [%s]}", source, engine, rule)
			p.applyFails("failed calling webhook")
			p.expectField("deployment metallb-system/controller", "1", "status", "availableReplicas")

			// Nothing here can answer the webhook, so its rules are made to miss.
			for i := range p.get("validatingwebhookconfiguration metallb-webhook-configuration").Object["webhooks"].([]any) {
				p.kubectl("patch", "validatingwebhookconfiguration", "metallb-webhook-configuration", "--type=json",
					fmt.Sprintf(`-p=[{"op":"add","path":"/webhooks/%d/matchConditions","value":[{"name":"off","expression":"false"}]}]`,
						i))
			}
			p.converge()
			p.get("ipaddresspool metallb-system/example")
		})
	}
}

func TestTheAcceptedCasesReachTheClusterAsKubectlPutsThem(t *testing.T) {
	t.Parallel()
	cases := must(filepath.Abs("../testdata/yaml-cases/accepted"))
	for _, engine := range engines {
		for _, cli := range clisFor(t.Name() + engine) {
			t.Run(engine+" with "+cli, func(t *testing.T) {
				p := newProject(t, cli)
				p.runWorkloads()
				var sources, reference []string
				for _, entry := range must(os.ReadDir(cases)) {
					if engine != "kubernetes" || entry.Name() != "resource-before-its-definition.yaml" {
						sources = append(sources, fmt.Sprintf("%q", filepath.Join(cases, entry.Name())))
						reference = append(reference, "-f", filepath.Join(cases, entry.Name()))
					}
				}
				p.synth("manifests:\n  cases: {sources: [%s], engine: %s}", strings.Join(sources, ", "), engine)
				p.converge()
				p.expectMatchesKubectl(reference...)
				p.expectField("deployment scalars", "9007199254740993", "spec", "template", "spec",
					"terminationGracePeriodSeconds")
				p.destroy()
				p.expectOnlyKeptKinds(reference...)
			})
		}
	}
}
