//go:build cluster

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

// versions returns the resource versions of the ConfigMaps with a label, which rise with each write to etcd.
func (p *project) versions(label string) (versions []int) {
	for version := range strings.FieldsSeq(p.kubectl("get", "configmaps", "-l", label, "-o", "jsonpath={.items[*].metadata.resourceVersion}")) {
		versions = append(versions, must(strconv.Atoi(version)))
	}
	return versions
}

func TestSharedWaitsKeepTheirOrderAndAVariableRestartsAGeneratedConfigMapsReader(t *testing.T) {
	t.Parallel()
	check := func(p *project) {
		var objects, needed []string
		const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s%d, labels: {%[1]s: x}, annotations: {config.kubernetes.io/depends-on: '%[3]s'}}}"
		for i := range 16 {
			// Each waits for the one before it, so that they are slow to finish.
			objects = append(objects, fmt.Sprintf(configMap, "server", i, strings.Join(needed[max(i-1, 0):], ",")))
			needed = append(needed, fmt.Sprint("/namespaces/default/ConfigMap/server", i))
		}
		for i := range 16 {
			objects = append(objects, fmt.Sprintf(configMap, "client", i, strings.Join(needed, ",")))
		}
		p.write("many.yaml", inOneFile(objects...))
		p.write("web/web.yaml", workloadYAML("Deployment", "web", "1", "", "envFrom: [{configMapRef: {name: web}}],"))
		p.write("web/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: web, literals: ['zone=${zone}']}]")
		p.synth("manifests:\n  all: {sources: [many.yaml, web], wait: false, vars: {zone: {variable: zone}}}")
		written := "cdk.tf.json"
		if p.engine == "" {
			written = "fluxstack/main.objects.json"
		}
		testkit.Contains(p, testkit.Read(p, p.stackDir("dev")+"/"+written), "fluxstack_shared_")

		var templates []string
		for _, zone := range []string{"north", "south"} {
			p.setenv("TF_VAR_zone", zone)
			p.converge()
			templates = append(templates, p.field("deployment web", "spec", "template"))
		}
		if templates[0] == templates[1] {
			p.Errorf("a new value left the pods as they were: %s", templates[0])
		}
		if servers, clients := p.versions("server"), p.versions("client"); slices.Max(servers) > slices.Min(clients) {
			p.Errorf("a client came before a server: %v, %v", clients, servers)
		}
	}
	t.Run("engine native", func(t *testing.T) { check(newProject(t, "terraform")) })
	t.Run("engine kubectl", func(t *testing.T) { check(newKubectlProject(t, "tofu")) })
}
