//go:build cluster

package e2e

import (
	"fmt"
	"strings"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

// What the tests of engine native share.

// inOneFile joins objects that end in no newline.
func inOneFile(objects ...string) string { return strings.Join(objects, "\n---\n") }

func configMapYAML(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}", name, value)
}

// workloadYAML takes further fields of the spec and of the container, each with a comma after it.
func workloadYAML(kind, name, image, spec, container string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata: {name: %s}
spec: {%s selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{%[4]s name: app, image: "app:%[5]s"}]}}}`,
		kind, name, spec, container, image)
}

func deploymentYAML(name, image string) string {
	return workloadYAML("Deployment", name, image, "", "")
}

func jobYAML(name, image, spec string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %s}
spec: {%s backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:%s"}]}}}`, name, spec, image)
}

// declare makes the objects the stack's only set. settings are the set's, each with a comma after it.
func (p *project) declare(settings string, objects ...string) {
	p.Helper()
	p.write("app.yaml", inOneFile(objects...))
	p.synth("manifests:\n  app: {%s sources: [app.yaml]}", settings)
}

func (p *project) planFails(causes ...string) {
	p.Helper()
	_, err := p.terraform.Plan(p.ctx())
	p.expectErrors(err, causes...)
}

func (p *project) applyFailsWith(causes ...string) {
	p.Helper()
	output, err := p.terraform.Apply(p.ctx())
	p.printed.WriteString(output)
	p.expectErrors(err, causes...)
}

func (p *project) expectErrors(err error, causes ...string) {
	p.Helper()
	for _, cause := range causes {
		p.expectError(err, cause)
	}
}

// planShows ignores how Terraform aligned the lines, and returns the plan in that form.
func (p *project) planShows(fragments ...string) string {
	p.Helper()
	printed := p.savePlan().Text
	text := strings.Join(strings.Fields(printed), " ")
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			p.Fatalf("the plan lacks %q:\n%s", fragment, printed)
		}
	}
	return text
}

// throughProxy returns a proxy, and the line that makes a stack use it.
func (p *project) throughProxy() (proxy *kube.Proxy, clusterLine string) {
	proxy = must(p.cluster.Proxy())
	return proxy, fmt.Sprintf("cluster: {kubeconfig: %q, context: %s}\n", proxy.Kubeconfig, p.cluster.Context)
}

// declareAroundRelease makes two groups: one that stands by itself, with these settings, and one that waits for a
// release of the template.
func (p *project) declareAroundRelease(template, settings, early, late string) {
	p.Helper()
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	p.write("chart/templates/shop.yaml", template)
	p.write("early.yaml", inOneFile(configMapYAML("early", "1"), early))
	p.write("late.yaml", inOneFile(configMapYAML("late", "1"), late))
	p.synth(`releases:
  shop: {chart: chart}
manifests:
  early: {%s sources: [early.yaml]}
  late: {sources: [late.yaml], dependsOn: [releases.shop]}`, settings)
}
