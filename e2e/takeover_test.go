//go:build cluster

package e2e

import (
	"fmt"
	"os"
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
		p.write("infra/main.tf", fmt.Sprintf(`
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
    helm    = { source = "hashicorp/helm" }
  }
}
provider "kubectl" {
  alias       = "old"
  config_path = %q
}
provider "helm" { kubernetes = { config_path = %[1]q } }
resource "terraform_data" "database" { input = "db.example.com" }`, p.cluster.Kubeconfig))
		p.write("infra/platform.tf", `
locals { documents = split("---\n", file("../set.yaml")) }
resource "kubectl_manifest" "docs" {
  provider  = kubectl.old
  count     = length(local.documents)
  yaml_body = local.documents[count.index]
}
resource "helm_release" "app" {
  name  = "app"
  chart = "../chart"
}`)
		p.terraform = must(tfrun.New(p.cli, filepath.Join(p.dir, "infra"), p.home))
		p.ok(p.terraform.Init(p.ctx()))
		p.apply()
		expectSame := p.watch(append(names, "secret login", "configmap app")...)

		const stack = "terraform: infra\nmanifests:\n  set: {sources: [set.yaml], rules: [%s], %s}\n" +
			"releases:\n  app: {chart: ./chart, values: {host: {expression: terraform_data.database.output}}, %s}"
		p.ok(os.Remove(filepath.Join(p.dir, "infra/platform.tf")))
		p.ok(os.Rename(filepath.Join(p.dir, "infra/terraform.tfstate"), filepath.Join(p.dir, "terraform.dev.tfstate")))
		p.synth(stack, p.adoptSecrets(), "takeOver: [kubectl_manifest.docs]", "takeOver: helm_release.app")
		if changes := p.plan().Changes(); slices.ContainsFunc(changes, func(change string) bool {
			return strings.HasPrefix(change, "delete") || strings.HasPrefix(change, "replace") ||
				strings.HasSuffix(change, "terraform_data.database")
		}) {
			p.Fatalf("the plan does not keep all as it is: %v", changes)
		}
		p.converge()
		expectSame()
		p.expectField("configmap app", `{"host":"db.example.com"}`, "data", "values")
		p.expectAbsent("state", p.state(), "hunter2", `"docs"`)

		p.synth(stack, p.adoptSecrets(), "", "")
		p.expectNoChanges()
		p.destroy()
		p.expectGone(append(names, "secret login", "configmap app")...)
	})
}
