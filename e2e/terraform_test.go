//go:build cluster

package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// Its outputs are unknown until it is applied, as a cloud cluster's are. Only seen waits for the variable note.
const cloudModule = `
variable "endpoint" {}
variable "note" {}
module "ca" { source = "../ca" }
resource "terraform_data" "cluster" { input = { host = var.endpoint, ca = module.ca.pem } }
output "host" { value = terraform_data.cluster.output.host }
output "ca" { value = terraform_data.cluster.output.ca }
output "seen" { value = "saw ${var.note}" }`

const ownTerraform = `
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes", version = ">= 3.0" }
  }
}
variable "endpoint" {}
variable "token" {
  sensitive = true
  ephemeral = true
}
variable "password" { ephemeral = true }
module "cloud" {
  source   = "../modules/cloud"
  endpoint = var.endpoint
  note     = data.kubernetes_config_map_v1.first.data.value
}
data "kubernetes_config_map_v1" "first" {
  metadata { name = "first" }
  depends_on = [local.fluxstack_ready_manifests_first]
}
resource "kubernetes_namespace_v1" "theirs" {
  provider = kubernetes.main
  metadata { name = "theirs" }
}
resource "terraform_data" "nodes" {}
locals {
  host     = module.cloud.host
  greeting = templatefile("${path.module}/greeting.tftpl", { name = trimspace(file("../shared/name.txt")) })
}`

const withOwnTerraform = `terraform: infra
cluster:
  host: {expression: local.host}
  ca: {expression: module.cloud.ca}
  token: {expression: var.token}
  dependsOn: [terraform_data.nodes]
manifests:
  first:
    sources: [first.yaml]
    vars: {greeting: {expression: local.greeting}}
  second:
    sources: [second.yaml]
    dependsOn: [kubernetes_namespace_v1.theirs]
    vars:
      seen: {expression: module.cloud.seen}
      finalizers: {expression: '[for name in ["a", "b"] : "example.com/${name}"] # a list'}
releases:
  app:
    chart: ./chart
    values:
      ports: {expression: '{ http = 80, all = [var.port] }'}
      rule: {expression: {text: self.ok}}
secrets:
  login:
    data:
      ephemeral: {expression: upper(var.token)}
      theirs: {variable: password}
`

func TestAFolderOfTerraformMakesTheClusterAndGoesBetweenItsObjects(t *testing.T) {
	onEither(t, func(p *project) {
		p.writeChart("first")
		p.write("modules/cloud/main.tf", cloudModule)
		p.write("modules/ca/main.tf.json", `{"output": {"pem": {"value": "${file(\"${path.module}/ca.txt\")}"}}}`)
		p.write("modules/ca/ca.txt", base64.StdEncoding.EncodeToString([]byte(p.cluster.CA)))
		p.write("infra/main.tf", ownTerraform)
		p.write("infra/port.tf", `variable "port" { default = 443 }`)
		p.write("infra/terraform.tfvars", fmt.Sprintf("endpoint = %q\n", p.cluster.Host))
		p.write("infra/greeting.tftpl", "hello ${name}")
		p.write("shared/name.txt", "world\n")
		p.write("first.yaml", configMap("first", "${greeting}"))
		p.write("second.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: second\n  namespace: theirs\n"+
			"  finalizers: ${finalizers}\ndata:\n  value: ${seen}")
		p.setenv("TF_VAR_token", p.cluster.Token)
		p.setenv("TF_VAR_password", "")
		p.synth("%s", withOwnTerraform)
		p.applyFails("The variable password would give a Secret an empty value")
		p.setenv("TF_VAR_password", "hunter2")
		p.converge()
		p.expectField("configmap theirs/second", "saw hello world", "data", "value")
		p.expectField("configmap theirs/second", "[example.com/a example.com/b]", "metadata", "finalizers")
		p.expectField("configmap app", `{"ports":{"all":[443],"http":80},"rule":{"expression":"self.ok"}}`, "data", "values")
		values := p.secretValues("login")
		if values["theirs"] != "hunter2" || values["ephemeral"] != strings.ToUpper(p.cluster.Token) {
			p.Errorf("the Secret holds %v", values)
		}
		p.expectUnseen("hunter2", p.cluster.Token, strings.ToUpper(p.cluster.Token))

		// Were the old file left behind, the variable would be declared twice.
		p.ok(os.Remove(filepath.Join(p.dir, "infra/port.tf")))
		p.write("infra/renamed.tf", `variable "port" { default = 443 }`)
		p.write("shared/name.txt", "again\n")
		p.resynth()
		p.converge()
		p.expectField("configmap theirs/second", "saw hello again", "data", "value")
	})
}

func TestCdktfDeployFindsTheProvidersOfAFolderAtItsPinnedVersions(t *testing.T) {
	labtest.Require(t, "cdktf")
	p := newProject(t, "terraform")
	p.withoutTerraformSettings()
	p.write("infra/main.tf.json", `{
  "terraform": {"required_providers": {"random": {"source": "hashicorp/random"}, "kubernetes": {"version": ">= 2.0"}}},
  "resource": {"random_password": {"db": {"length": 20, "special": false}}}
}`)
	p.write("infra/.terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/kubernetes\" {\n  version = \"2.38.0\"\n}\n")
	p.describe("terraform: infra\nsecrets: {db: {data: {password: {expression: random_password.db.result}}}}")
	p.write("cdktf.json", strings.Replace(string(must(os.ReadFile("../cdktf.json"))), "go run .", must(binary()), 1))
	output := p.run(must(tools.Path("cdktf")), "deploy", "dev", "--auto-approve")
	password := p.secretValues("db")["password"]
	if len(password) != 20 || !strings.Contains(output, "hashicorp/kubernetes v2.38.0") {
		t.Fatalf("the password is %q after\n%s", password, output)
	}
	p.expectAbsent("the output", output, password)
}
