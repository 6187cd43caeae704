//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

// shopManifests has one object for each way in which engine kubectl applies one. Each line that
// ends in "# dropped" is left out after the upgrade.
const shopManifests = `apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {dropped: soon} # dropped
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {dropped: soon} # dropped
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:${tag}", envFrom: [{secretRef: {name: login}}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Till, plural: tills}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: example.com/v1
kind: Till
metadata: {name: front, namespace: shop}
spec:
  state: open
  dropped: soon # dropped
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kept, namespace: shop}
data:
  region: ${region}
  dropped: soon # dropped
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  namespace: shop
  labels: {dropped: soon} # dropped
stringData:
  url: db://${password}@db
  dropped: soon # dropped
---
apiVersion: v1
kind: Secret
metadata:
  name: adopted
  namespace: shop
  labels: {dropped: soon} # dropped
stringData:
  pin: adopted-pin
  dropped: soon # dropped
---
apiVersion: v1
kind: Secret
metadata: {name: blank, namespace: shop}
stringData: {filled: ""}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, namespace: shop}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: run, image: seed}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {ttlSecondsAfterFinished: 0, template: {spec: {restartPolicy: Never, containers: [{name: run, image: migrate}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: announce}
spec: {ttlSecondsAfterFinished: 0, template: {spec: {restartPolicy: Never, containers: [{name: run, image: "announce:${tag}"}]}}}
`

// shopStack has every construct. A line that ends in "# registry" is for the registry engines alone, and one
// that ends in "# return" for the return to engine kubectl.
const shopStack = `cluster: {kubeconfig: %q, context: lab, %s}
manifests:
  shop:
    sources: [shop.yaml, %q]
    vars: {region: eu, tag: {variable: tag}, password: {variable: password, sensitive: true}}
    rules:
    - {match: {kind: Till}, fields: {spec.state: open}}
    - {match: {name: kept}, keep: true}
    - {match: {name: adopted}, adopt: true} # registry
    - {match: {name: blank}, leaveFields: [stringData]} # return
secrets:
  api:
    namespace: apps
    description: soon # dropped
    data:
      token: {variable: password}
      dropped: soon # dropped
  frozen: {immutable: true, data: {token: {variable: password}}}
releases:
  app: {chart: ./chart, namespace: apps}
terraformRuns:
  queue:
    module: {inline: 'variable "size" {}'}
    variables: {size: small}
    wait: false
    storageClass: soon # dropped
flux:
  release: {chart: %q}
  timeout: 2m
  url: %s
  deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}
  repositories:
    private: {url: %s, credentials: {password: {variable: git_token}, ca: {file: git-ca.pem}}}
  kustomizations:
    fleet:
      path: .
      targetNamespace: default # dropped
    private: {repository: private}
`

const shopKinds = builtinCensusKinds + ",tills,terraforms,gitrepositories,kustomizations"

// withoutLines drops the lines that end in one of the comments.
func withoutLines(text string, comments ...string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		_, comment, _ := strings.Cut(line, " # ")
		return slices.Contains(comments, comment)
	})
	return strings.Join(lines, "\n")
}

// shop is a project with every construct, and local state.
type shop struct {
	*fluxProject
	pinnedURL  string
	expectRuns func(job string, want int)
}

func newShop(p *project) *shop {
	labtest.Require(p, kube.FluxTools...)
	s := &shop{fluxProject: &fluxProject{project: p, host: labtest.GitHost(p), chart: must(kube.FluxChart(p.TempDir()))}}
	s.expectRuns = p.runWorkloadsCountingJobs()
	must(p.cluster.RunFlux(p.Context()))
	p.kubectl("apply", "--server-side", "-f", operatorDefinition(p))
	s.commit(fleet, "main", map[string]string{"hello.yaml": configMap("over-ssh", "synced")})
	s.commit("acme/private", "main", map[string]string{"hello.yaml": configMap("over-https", "synced")})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, configMap("pinned", "from a URL"))
	}))
	p.Cleanup(server.Close)
	s.pinnedURL = server.URL + "/pinned.yaml"
	p.writeChart("first")
	p.write("git-ca.pem", s.host.CA)
	p.setenv("GITLAB_TOKEN", s.host.Token)
	p.setenv("TF_VAR_git_token", s.host.Token)
	p.setenv("TF_VAR_password", "shop-password")
	p.setenv("TF_VAR_tag", "v1")
	return s
}

func (s *shop) configure(clusterSettings string, leftOut ...string) {
	s.write("shop.yaml", withoutLines(shopManifests, leftOut...))
	s.describe(withoutLines(shopStack, leftOut...), s.cluster.Kubeconfig, clusterSettings, s.pinnedURL,
		s.chart, s.host.SSHURL(fleet), s.host.GitLabURL, s.host.HTTPSURL("acme/private"))
}

func (s *shop) lock() string {
	return string(must(os.ReadFile(filepath.Join(s.dir, "fluxstack.lock"))))
}

// applyKeepingRegistration requires that the Git host is never without the deploy key.
func (s *shop) applyKeepingRegistration() {
	s.Helper()
	keys := s.host.Keys(fleet)
	plan := s.plan()
	if slices.ContainsFunc(plan.Changes(), func(change string) bool { return strings.Contains(change, "gitlab_deploy_key") }) {
		s.Fatalf("the plan changes the registered key: %v", plan.Changes())
	}
	s.apply(plan.File)
	s.expectOneKey(fleet, mainSecret)
	if !slices.Equal(s.host.Keys(fleet), keys) {
		s.Fatalf("the host had %v, and has %v", keys, s.host.Keys(fleet))
	}
}

func (s *shop) expectJobsRan(times int) {
	s.Helper()
	s.expectRuns("migrate", times)
	s.expectRuns("announce", times)
}

// expectDropped looks at each field that a line marked "dropped" sets.
func (s *shop) expectDropped(want string) {
	s.Helper()
	for _, field := range []struct{ object, path string }{
		{"namespace shop", "metadata labels dropped"},
		{"deployment shop/web", "metadata labels dropped"},
		{"till shop/front", "spec dropped"},
		{"configmap shop/kept", "data dropped"},
		{"secret shop/login", "metadata labels dropped"},
		{"secret shop/login", "data dropped"},
		{"secret shop/adopted", "metadata labels dropped"},
		{"secret shop/adopted", "data dropped"},
		{"secret apps/api", "metadata annotations kubernetes.io/description"},
		{"secret apps/api", "data dropped"},
		{"terraform queue", "spec storageClassName"},
		{"kustomization flux-system/fleet", "spec targetNamespace"},
	} {
		got := "set"
		if s.field(field.object, strings.Fields(field.path)...) == "<nil>" {
			got = "absent"
		}
		if got != want {
			s.Errorf("%s of %s is %s, want it %s", field.path, field.object, got, want)
		}
	}
}

func TestAnUpgradeWithLocalStateKeepsEveryConstruct(t *testing.T) {
	onEither(t, func(p *project) {
		s := newShop(p)
		s.configure("", "return")
		s.applyFormerProgram()
		s.expectJobsRan(1)
		s.kubectl("wait", "--for=condition=Complete", "job/seed", "-n", "shop")
		s.kubectl("patch", "secret", "blank", "-n", "shop", "-p", `{"stringData":{"filled":"by a controller"}}`)
		before := s.takeCensus(shopKinds).declared()
		lock := s.lock()

		s.Log("engine kubectl only starts to watch the CRD's schema")
		s.configure("engine: kubectl", "return")
		s.resynth()
		s.expectChanges("update kubectl_manifest.main_customresourcedefinition_")

		s.Log("the default takes everything over")
		s.configure("", "return", "registry")
		s.resynth()
		s.applyKeepingRegistration()
		s.expectJobsRan(1)
		s.expectSameObjects(before, s.takeCensus(shopKinds).declared())
		s.expectOnlyReleases("app", "flux")
		s.expectOnlyOurManager("secret shop/login", "secret shop/adopted", "secret frozen", "deployment shop/web",
			"gitrepository "+mainSecret)
		s.expectDropped("set")
		s.expectNoChanges()
		s.expectUnseen("shop-password", "adopted-pin", s.host.Token)
		if s.lock() != lock {
			s.Errorf("the lock file was\n%s\nand is\n%s", lock, s.lock())
		}

		s.Log("dropped fields go, and so does the kubectl provider")
		s.configure("", "return", "registry", "dropped")
		s.resynth()
		s.expectAbsent("cdk.tf.json", string(must(os.ReadFile(filepath.Join(s.terraform.Dir, "cdk.tf.json")))), "alekc/kubectl")
		s.apply()
		s.expectDropped("absent")
		before = s.takeCensus(shopKinds).declared()

		s.Log("the way back is refused until the Secrets that cannot be adopted are deleted")
		s.configure("engine: kubectl", "dropped")
		s.resynth()
		s.expectRefused("kubectl delete secret login --namespace shop")
		remade := []string{"shop/login", "apps/api", "default/frozen", "flux-system/private-auth"}
		for _, secret := range remade {
			namespace, name, _ := strings.Cut(secret, "/")
			s.kubectl("delete", "secret", name, "--namespace", namespace)
		}
		s.applyKeepingRegistration()
		s.expectNoChanges()
		// Engine kubectl knows of a run only by its own release.
		s.expectJobsRan(2)
		after := s.takeCensus(shopKinds).declared()
		s.expectSameObjects(before.without(remade...), after.without(remade...))
		s.expectValues("shop/login", map[string]string{"url": "db://shop-password@db"})

		s.Log("and forth again")
		s.configure("engine: native", "return", "registry", "dropped")
		s.resynth()
		s.applyKeepingRegistration()
		s.expectJobsRan(2)
		s.expectSameObjects(after, s.takeCensus(shopKinds).declared())
		s.expectOnlyReleases("app", "flux")

		s.Log("what was taken over is deleted with the stack, unless it is kept")
		expectKept := s.watch("namespace shop", "namespace apps", "configmap shop/kept", "pvc shop/disk", "crd tills.example.com")
		s.destroy()
		expectKept()
		s.expectGone("deployment shop/web", "till shop/front", "secret shop/login", "secret shop/adopted", "secret frozen",
			"terraform queue", "gitrepository flux-system/private", "configmap fluxstack-job-migrate")
	})
}

func TestAnUpgradeWithRemoteStateTakesOneSettingForOneApply(t *testing.T) {
	onBoth(t, func(p *project) {
		const stack = `cluster: {kubeconfig: %q, context: lab, %s}
backend: {kubernetes: {secret_suffix: dev}}
manifests:
  set:
    sources: [set.yaml]
    rules: # registry
    - {match: {kind: Secret}, adopt: true} # registry
secrets: {api: {data: {token: api-token}}} # secret`
		synth := func(clusterSettings string, leftOut ...string) {
			p.Helper()
			p.synth(withoutLines(stack, leftOut...), p.cluster.Kubeconfig, clusterSettings)
		}
		p.write("set.yaml", documents(configMap("a", "1"), secretYAML("hunter2")))
		p.describe(stack, p.cluster.Kubeconfig, "")
		p.applyFormerProgram()
		expectSame := p.watch("configmap a", "secret login", "secret api")

		for _, tooFew := range []string{"", "kubectl, kubernetes", "kubectl, helm"} {
			synth("keepProviders: ["+tooFew+"]", "registry")
			p.expectRefused("Provider configuration not present")
		}
		synth("keepProviders: [kubectl, kubernetes, helm]", "registry")
		p.apply()
		expectSame()
		p.expectOnlyReleases()
		synth("", "registry")
		p.expectNoChanges()

		// Engine kubectl could not adopt this Secret.
		synth("", "registry", "secret")
		p.apply()
		p.expectGone("secret api")
		expectSame = p.watch("configmap a", "secret login")
		synth("engine: kubectl", "secret")
		p.expectRefused("Provider configuration not present")
		synth("engine: kubectl, keepProviders: [fluxstack]", "secret")
		p.apply()
		expectSame()
		synth("engine: kubectl", "secret")
		p.expectNoChanges()
	})
}
