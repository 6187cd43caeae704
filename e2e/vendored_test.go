//go:build cluster

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

const ovenCases = "../testdata/custom-resources/"

func TestSynthesisAndTheServerRefuseTheSameCustomResources(t *testing.T) {
	p := newProject(t, "terraform")
	definition := testkit.Read(t, ovenCases+"definition.yaml")
	p.kubectlApply(definition)
	p.kubectl("wait", "--for=condition=Established", "crd/ovens.example.com")
	var cases []struct {
		Fault string
		Oven  unstructured.Unstructured
	}
	p.ok(yaml.Unmarshal([]byte(testkit.Read(t, ovenCases+"cases.yaml")), &cases))
	for i := range cases {
		oven := &cases[i].Oven
		// A name that is part of the case stays.
		if oven.GetName() == "a" {
			oven.SetName(fmt.Sprint("oven-", i))
		}
		p.write("ovens/"+oven.GetName()+".yaml", string(must(yaml.Marshal(oven.Object))))
	}
	// Both go on after a fault, and then fail.
	accepted, _ := p.command(must(tools.Path("kubectl")), "--kubeconfig", p.cluster.Kubeconfig,
		"apply", "--server-side", "--dry-run=server", "-o", "name", "-f", "ovens").Output()
	p.write("definition.yaml", definition)
	p.describe("manifests: {ovens: {sources: [ovens, definition.yaml]}}")
	refused, _ := p.command(must(binary()), "synth").CombinedOutput()
	for _, c := range cases {
		name := "/" + c.Oven.GetName()
		isGood := strings.Contains(string(accepted), name+"\n")
		if isGood == strings.Contains(string(refused), name+".yaml:") || isGood != (c.Fault == "") {
			p.Errorf("%s should have the fault %q; the server accepts\n%s\nand synthesis says\n%s",
				name, c.Fault, accepted, refused)
		}
	}
}

func TestPatchedObjectsAndTheirImagesReachTheCluster(t *testing.T) {
	p := newProject(t, "tofu")
	p.write("vendor/definition.yaml", testkit.Read(t, ovenCases+"definition.yaml"))
	p.write("vendor/app.yaml", `
{apiVersion: example.com/v1, kind: Oven, metadata: {name: a}, spec: {fuel: wood, extra: {image: "quay.io/oven:1"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: demo}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "nginx:1"}]}`)
	p.setenv("TF_VAR_count_of", "2")
	p.setenv("TF_VAR_mirror", "mirror.example.com")
	p.synth(`
manifests:
  app:
    sources: [vendor]
    wait: false
    vars: {count: {variable: count_of, type: number}, mirror: {variable: mirror}}
    images: {docker.io: "${mirror}/hub", quay.io: "${mirror}/quay", nginx: ":2"}
    patches:
    - {match: {kind: ConfigMap}, patch: {$patch: delete}}
    - match: {kind: Deployment}
      patch:
        spec:
          replicas: ${count}
          template: {spec: {containers: [{name: web, args: ["${count}", "${HOME}"]}]}}
    - match: {kind: Oven}
      patch:
      - op: add
        path: /spec/shelves
        value: ${count}`)
	p.converge()
	p.expectGone("configmap demo")
	p.expectField("oven a", "map[extra:map[image:mirror.example.com/quay/oven:1] fuel:wood shelves:2]", "spec")
	testkit.Equal(t, p.kubectl("get", "deployment", "web", "-o", "jsonpath={.spec.replicas} {..image} {..args}"),
		`2 mirror.example.com/hub/library/nginx:2 ["2","${HOME}"]`)
}
