package main

import (
	"fmt"
	"os/exec"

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
	cluster, kubeconfig := t.startCluster()
	t.write("main.tf", fmt.Sprintf(fileDocumentsHCL, kubeconfig))
	return cluster, t.initialize(cli, t.dir)
}

func applyFileDocuments(cli string, in input) func(*trial) {
	return func(t *trial) { t.measureApply(t.setUpFileDocuments(cli, in)) }
}

func planFileDocuments(cli string, in input) func(*trial) {
	return func(t *trial) { t.measurePlans(t.setUpFileDocuments(cli, in)) }
}

func (t *trial) kubectl(kubeconfig, verb string) *exec.Cmd {
	return t.command(must(tools.Path("kubectl")), "--kubeconfig", kubeconfig, verb, "--server-side", "-f", "manifests")
}

func applyKubectl(in input) func(*trial) {
	return func(t *trial) {
		in(t)
		cluster, kubeconfig := t.startCluster()
		t.measure("", t.kubectl(kubeconfig, "apply"))
		t.expectApplied(cluster)
	}
}

// diffKubectl fails on any difference, by kubectl's exit status.
func diffKubectl(in input) func(*trial) {
	return func(t *trial) {
		in(t)
		_, kubeconfig := t.startCluster()
		t.prepare(t.kubectl(kubeconfig, "apply"))
		for range t.runs {
			t.measure("", t.kubectl(kubeconfig, "diff"))
		}
	}
}

func synthEmpty(t *trial) {
	t.measure("", t.emptyProgram())
	expect(len(t.stackDirs()) == 1, "no stack was written")
}
