package main

import (
	"fmt"

	"github.com/fluxstack/fluxstack/internal/lab/kube"
	"github.com/fluxstack/fluxstack/internal/lab/tools"
)

// Both configurations take the kubeconfig and a backend block. Two maps, one after the other, are the least
// that lets them succeed in one run.
const (
	// The retries are for custom resources whose CRD is not yet established.
	fileDocumentsHCL = `
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
  %[2]s
}
provider "kubectl" {
  config_path       = %[1]q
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
	manifestsHCL = `
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
  %[2]s
}
provider "kubernetes" { config_path = %[1]q }
locals {
  first = [for text in split("\n---\n", file("first.yaml")) : yamldecode(text)]
  rest  = [for text in split("\n---\n", file("rest.yaml")) : yamldecode(text)]
}
resource "kubernetes_manifest" "first" {
  for_each = { for object in local.first : object.metadata.name => object }
  manifest = each.value
}
resource "kubernetes_manifest" "rest" {
  for_each   = { for object in local.rest : "${object.kind}/${object.metadata.name}" => object }
  manifest   = each.value
  depends_on = [kubernetes_manifest.first]
}
`
	backendHCL = `backend "kubernetes" {
    secret_suffix = "bench"
    config_path   = %q
  }`
)

func (t *trial) setUpHCL(cli, format string, in input, w way) (*kube.Cluster, stacks) {
	in(t)
	t.writePhases()
	cluster, backend := t.startCluster(), ""
	if w.backend {
		backend = fmt.Sprintf(backendHCL, cluster.Kubeconfig)
	}
	t.write("main.tf", fmt.Sprintf(format, cluster.Kubeconfig, backend))
	return cluster, t.initialize(cli, t.dir)
}

func applyFileDocuments(cli string, in input, w way) func(*trial) {
	return func(t *trial) { t.measureApply(t.setUpHCL(cli, fileDocumentsHCL, in, w)) }
}

func planManifests(cli string, in input) func(*trial) {
	return func(t *trial) { t.measurePlans(t.setUpHCL(cli, manifestsHCL, in, way{})) }
}

func applyKubectl(in input) func(*trial) {
	return func(t *trial) {
		in(t)
		cluster := t.startCluster()
		t.measure("", t.command(must(tools.Path("kubectl")), "--kubeconfig", cluster.Kubeconfig, "apply", "--server-side", "-f", "manifests"))
		t.expectApplied(cluster)
	}
}
