package main

import (
	"fmt"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// fileDocumentsHCL takes the kubeconfig. Two maps, one after the other, are the least that lets it succeed in one run.
// The retries are for custom resources whose CRD is not yet established.
const fileDocumentsHCL = `
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
provider "kubectl" {
  config_path       = %q
  apply_retry_count = 5
}
data "kubectl_file_documents" "first" { content = file("first.yaml") }
data "kubectl_file_documents" "rest" { content = file("rest.yaml") }
resource "kubectl_manifest" "first" {
  for_each          = data.kubectl_file_documents.first.manifests
  yaml_body         = each.value
  server_side_apply = true
  wait_for_rollout  = false
}
resource "kubectl_manifest" "rest" {
  for_each          = data.kubectl_file_documents.rest.manifests
  yaml_body         = each.value
  server_side_apply = true
  wait_for_rollout  = false
  depends_on        = [kubectl_manifest.first]
}
`

func (t *trial) setUpFileDocuments(cli string, in input) (*kube.Cluster, stacks) {
	in(t)
	t.writePhases()
	cluster := t.startCluster()
	t.write("main.tf", fmt.Sprintf(fileDocumentsHCL, cluster.Kubeconfig))
	return cluster, t.initialize(cli, t.dir)
}

func applyFileDocuments(cli string, in input) func(*trial) {
	return func(t *trial) { t.measureApply(t.setUpFileDocuments(cli, in)) }
}

func planFileDocuments(cli string, in input) func(*trial) {
	return func(t *trial) { t.measurePlans(t.setUpFileDocuments(cli, in)) }
}

func applyKubectl(in input) func(*trial) {
	return func(t *trial) {
		in(t)
		cluster := t.startCluster()
		args := []string{"--kubeconfig", cluster.Kubeconfig, "apply", "--server-side", "-f", "manifests"}
		t.measure("", t.command(must(tools.Path("kubectl")), args...))
		t.expectApplied(cluster)
	}
}
