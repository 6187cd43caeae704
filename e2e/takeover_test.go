//go:build cluster

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

func TestHandWrittenHCLIsTakenOverWithItsObjectsIntact(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		objects, names := numbered(12)
		p.write("set.yaml", documents(append(objects, secretYAML("hunter2"))...))
		p.writeChart("first")
		p.write("old/main.tf", fmt.Sprintf(`
terraform {
  backend "local" { path = "../terraform.dev.tfstate" }
  required_providers {
    kubectl = { source = "alekc/kubectl" }
    helm    = { source = "hashicorp/helm" }
  }
}
provider "kubectl" { config_path = %q }
provider "helm" { kubernetes = { config_path = %[1]q } }
locals { documents = split("---\n", file("../set.yaml")) }
resource "kubectl_manifest" "docs" {
  count     = length(local.documents)
  yaml_body = local.documents[count.index]
}
resource "helm_release" "app" {
  name  = "app"
  chart = "../chart"
}`, p.cluster.Kubeconfig))
		p.terraform = must(tfrun.New(p.cli, filepath.Join(p.dir, "old"), p.home))
		p.ok(p.terraform.Init(p.ctx()))
		p.apply()
		expectSame := p.watch(append(names, "secret login", "configmap app")...)

		const stack = "manifests:\n  set: {sources: [set.yaml], rules: [%s], %s}\nreleases:\n  app: {chart: ./chart, %s}"
		p.synth(stack, p.adoptSecrets(), "takeOver: [kubectl_manifest.docs]", "takeOver: helm_release.app")
		if changes := p.plan().Changes(); slices.ContainsFunc(changes, func(change string) bool {
			return strings.HasPrefix(change, "delete") || strings.HasPrefix(change, "replace")
		}) {
			p.Fatalf("the plan deletes: %v", changes)
		}
		p.converge()
		expectSame()
		p.expectAbsent("state", p.state(), "hunter2", `"docs"`)

		p.synth(stack, p.adoptSecrets(), "", "")
		p.expectNoChanges()
		p.destroy()
		p.expectGone(append(names, "secret login", "configmap app")...)
	})
}
