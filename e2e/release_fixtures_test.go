//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// What the tests of guarded releases share.

// chartOf makes a folder a chart of these templates alone.
func (p *project) chartOf(dir, version string, templates ...string) {
	p.Helper()
	p.ok(os.RemoveAll(filepath.Join(p.dir, dir)))
	p.write(dir+"/Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", filepath.Base(dir), version))
	p.write(dir+"/templates/all.yaml", inOneFile(templates...))
}

// helm runs the Helm program on the project's cluster.
func (p *project) helm(args ...string) string {
	p.Helper()
	return p.run(must(tools.Path("helm")), append(args, "--kubeconfig", p.cluster.Kubeconfig)...)
}

// gearCRD takes the names of the fields of a Gear's spec.
func gearCRD(fields ...string) string {
	properties := ""
	for _, field := range fields {
		properties += field + ": {type: string}, "
	}
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gear, plural: gears}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}]`,
		properties)
}

func gearYAML(spec string) string {
	return "apiVersion: example.com/v1\nkind: Gear\nmetadata: {name: first}\nspec: {" + spec + "}"
}

func serviceYAML(ports string) string {
	return "apiVersion: v1\nkind: Service\nmetadata: {name: dns}\nspec: {ports: [" + ports + "]}"
}

// rejectedYAML passes Helm's own checks, so that an upgrade fails after it has written the other objects.
const rejectedYAML = "apiVersion: v1\nkind: Service\nmetadata: {name: rejected}\nspec: {ports: [{port: 0}]}"
