//go:build cluster

package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
)

// changedByTheServer holds objects to which the server, or a controller, adds something.
const changedByTheServer = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: none}, rules: []}
---
{apiVersion: v1, kind: Service, metadata: {name: zero}, spec: {ports: [{port: 80, targetPort: 0}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {%s, selector: {app: web}, ports: [{port: %d}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: later}}
---
apiVersion: v1
kind: Pod
metadata: {name: solo}
spec:
  containers: [{name: a, image: "app:%[2]d", volumeMounts: [{name: t, mountPath: /t}]}]
  volumes: [{name: t, emptyDir: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: tolerant}
spec: {containers: [{name: a, image: app}], tolerations: [{key: spot, operator: Exists}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: labelled}
spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: app}]}}}
`

func TestEngineKubernetesSettlesOnWhatTheServerChanges(t *testing.T) {
	p := newProject(t, "terraform")
	p.runWorkloads()
	apply := func(service string, port int) {
		p.Helper()
		p.write("set.yaml", fmt.Sprintf(changedByTheServer, service, port))
		p.synth("manifests:\n  set: {sources: [set.yaml], engine: kubernetes}")
		p.apply()
		if got := p.kubectl("get", "service", "web", "-o", "jsonpath={..targetPort}"); got != fmt.Sprint(port) {
			p.Errorf("the port %d leads to %s", port, got)
		}
	}
	apply("type: NodePort", 80)
	expectSame := p.watch("role none", "service zero", "service web", "secret later", "pod solo", "pod tolerant", "job labelled")
	p.kubectl("patch", "secret", "later", "-p", `{"stringData":{"token":"by-a-controller"}}`)
	apply("type: ClusterIP", 81)
	apply("type: LoadBalancer, externalTrafficPolicy: Local", 81)
	apply("type: NodePort", 81)
	p.expectNoChanges()
	expectSame()
	p.expectValues("later", map[string]string{"token": "by-a-controller"})
	p.expectUnseen("by-a-controller")

	p.kubectl("patch", "service", "web", "-p", `{"spec":{"selector":{"app":"edited"}}}`)
	p.expectChanges("update kubernetes_manifest.main_service_web_")
}

func TestEngineKubernetesRefusesANewAPIVersionWithStepsThatKeepTheObject(t *testing.T) {
	onEither(t, func(p *project) {
		const schema = "{type: object, properties: {spec: {type: object, properties: {litres: {type: integer}}}}}"
		p.kubectlApply(strings.ReplaceAll(kettleDefinition, "{type: object, x-kubernetes-preserve-unknown-fields: true}", schema))
		synth := func(version string, litres int, rule string) {
			p.write("set.yaml", kettle(version, litres))
			p.synth("manifests:\n  set: {sources: [set.yaml], engine: kubernetes, scopes: {Kettle.example.com: Namespaced}, rules: [%s]}",
				rule)
		}
		synth("v1beta1", 1, "")
		p.apply()
		expectSame := p.watch("kettle blue")

		const address = "kubernetes_manifest.main_kettle_blue_7cc6d1d101"
		synth("v1", 2, "")
		p.applyFails("terraform state rm " + address)
		p.expectField("kettle blue", "1", "spec", "litres")

		synth("v1", 2, "{adopt: true}")
		p.ok(p.terraform.Command(p.ctx(), "state", "rm", address).Run())
		p.converge()
		p.expectField("kettle blue", "2", "spec", "litres")
		expectSame()
	})
}

func TestEngineKubernetesWaitsForTheVeryValueOfAToken(t *testing.T) {
	p := newProject(t, "tofu")
	p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
		wanted := cdktf.NewTerraformVariable(stack, new("wanted"), &cdktf.TerraformVariableConfig{Type: new("string")})
		_, err := manifestset.New(stack, "set", manifestset.Config{
			Cluster: target, Engine: manifestset.Kubernetes,
			Sources: []manifestset.Source{{Inline: "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: example.com/disk}"}},
			Rules:   []manifestset.Rule{{Fields: map[string]string{"provisioner": "example.com/" + *wanted.StringValue()}, Timeout: 3 * time.Second}},
		})
		return err
	})
	p.setenv("TF_VAR_wanted", "disk")
	p.converge()
	p.setenv("TF_VAR_wanted", "d.sk")
	p.applyFails("timed out")
}

func TestABundleKeepsAVersionServedUntilItsResourcesHaveLeftIt(t *testing.T) {
	onEither(t, func(p *project) {
		synth := func(definition, version string, litres int) {
			p.write("set.yaml", documents(definition, kettle(version, litres)))
			p.synth("manifests:\n  set: {sources: [set.yaml], engine: helm}")
		}
		onlyV1 := strings.Replace(kettleDefinition, "served: true", "served: false", 1)
		synth(kettleDefinition, "v1beta1", 1)
		p.apply()
		expectSame := p.watch("kettle blue")
		synth(onlyV1, "v1", 2)
		p.expectRefused("a CRD would stop serving Kettle.example.com v1beta1")
		synth(kettleDefinition, "v1", 2)
		p.apply()
		synth(onlyV1, "v1", 3)
		p.converge()
		p.expectField("kettle blue", "3", "spec", "litres")
		expectSame()
	})
}

func TestANewNamespaceOnAClusterScopedResourceDoesNotDeleteIt(t *testing.T) {
	p := newKubectlProject(t, "tofu")
	p.kubectlApply(strings.Replace(kettleDefinition, "Namespaced", "Cluster", 1))
	asOven := strings.NewReplacer("Kettle", "Oven", "kettle", "oven", "blue", "namespaced, namespace: kube-public")
	p.kubectlApply(asOven.Replace(kettleDefinition))
	p.write("oven.yaml", asOven.Replace(kettle("v1", 1)))
	synth := func(namespace, scopes string) {
		for _, name := range []string{"direct", "bundled"} {
			p.write(name+".yaml", strings.Replace(kettle("v1", 1), "blue", name+", namespace: "+namespace, 1))
		}
		p.synth("manifests:\n  direct: {sources: [direct.yaml, oven.yaml], scopes: {%s}}\n  bundled: {sources: [bundled.yaml], engine: helm}",
			scopes)
	}
	synth("first", "")
	p.applyFails("add scopes: {Kettle.example.com: Cluster}")
	expectSame := p.watch("kettle direct", "kettle bundled", "oven kube-public/namespaced")
	_, err := p.terraform.Plan(p.ctx())
	p.expectError(err, "direct.yaml:1: Kettle first/direct: is cluster-scoped")
	for _, namespace := range []string{"first", "second"} {
		synth(namespace, "Kettle.example.com: Cluster")
		p.converge()
		expectSame()
	}
}

// Each of these objects is now declared, or applied, in another way than the former program did.
func TestAnUpgradeOnTheRegistryEnginesReplacesAndDeletesNothing(t *testing.T) {
	p := newProject(t, "terraform")
	large := configMap("large", strings.Repeat("x", 20<<10))
	p.write("kubectl.yaml", documents(kettleDefinition, large))
	p.write("helm.yaml", kettle("v1", 1))
	p.write("kept.yaml", configMap("kept", "1"))
	p.write("kubernetes.yaml", `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: later}}
---
{apiVersion: v1, kind: Secret, metadata: {name: blank}, data: {token: ""}}
---
{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {containers: [{name: a, image: app}], tolerations: [{operator: Exists}]}}
`)
	const stack = `manifests:
  kubectl: {sources: [kubectl.yaml]}
  helm: {sources: [helm.yaml], engine: helm, watchSchemas: true}
  kubernetes: {sources: [kubernetes.yaml], engine: kubernetes, rules: [%s]}
  kept: {sources: [kept.yaml], engine: %s}`
	p.runWorkloads()
	p.describe(stack, "", "kubernetes, rules: [{keep: true}]")
	p.applyFormerProgram()
	for _, name := range []string{"later", "blank"} {
		p.kubectl("patch", "secret", name, "-p", `{"stringData":{"token":"by-a-controller"}}`)
	}
	expectSame := p.watch("crd kettles.example.com", "configmap large", "configmap kept", "kettle blue", "service web",
		"secret later", "secret blank", "pod solo")
	ports := p.field("service web", "spec", "ports")

	p.engine = cluster.Kubectl
	p.synth(stack, "{match: {name: blank}, leaveFields: [data]}", "kubectl, rules: [{keep: true}]")
	for _, change := range p.plan().Changes() {
		if strings.HasPrefix(change, "replace") || strings.HasPrefix(change, "delete") ||
			strings.Contains(change, "configmap_large") {
			p.Errorf("the plan would %s", change)
		}
	}
	p.converge()
	expectSame()
	p.expectField("service web", ports, "spec", "ports")
	for _, name := range []string{"later", "blank"} {
		p.expectValues(name, map[string]string{"token": "by-a-controller"})
	}
	p.expectAbsent("state", p.state(), base64.StdEncoding.EncodeToString([]byte("by-a-controller")))
}
