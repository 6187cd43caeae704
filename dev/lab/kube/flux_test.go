//go:build cluster

package kube_test

import (
	"fmt"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestFluxInstalledByHelmSyncsOverSSH(t *testing.T) {
	labtest.Require(t, kube.FluxTools...)
	c, host := labtest.Borrow(t, &clusters), labtest.GitHost(t)
	c.RunWorkloads(t.Context(), kube.Workloads{})
	if _, err := c.RunFlux(t.Context()); err != nil {
		t.Fatal(err)
	}
	chart, err := kube.FluxChart(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	_, err = host.Commit("acme/fleet", "main", map[string]string{
		"hello.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hello, namespace: default}\n",
	})
	if err != nil {
		t.Fatal(err)
	}

	tf := labtest.Terraform(t, "terraform", fmt.Sprintf(`
terraform {
  required_providers { gitlab = { source = "gitlabhq/gitlab" } }
}
provider "gitlab" {
  base_url = %[1]q
  token    = %[2]q
}
provider "helm" { kubernetes = { config_path = %[3]q } }
provider "kubernetes" { config_path = %[3]q }

resource "helm_release" "flux" {
  name             = "flux"
  chart            = %[4]q
  namespace        = "gitops"
  create_namespace = true
  timeout          = 90
  values           = [yamlencode({ crds = { annotations = { kept = "yes" } }, helmController = { create = false } })]
}
resource "tls_private_key" "key" { algorithm = "ED25519" }
resource "gitlab_deploy_key" "key" {
  project = "acme/fleet"
  title   = "lab"
  key     = tls_private_key.key.public_key_openssh
}
resource "kubernetes_secret_v1" "key" {
  metadata { name = "key" }
  data = { identity = tls_private_key.key.private_key_openssh, known_hosts = %[5]q }
}
`, host.GitLabURL, host.Token, c.Kubeconfig, chart, host.KnownHosts))
	if _, err := tf.Apply(t.Context()); err != nil {
		t.Fatal(err)
	}

	apply(t, c, fmt.Sprintf(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: fleet}
spec: {url: %q, interval: 1m, ref: {branch: main}, secretRef: {name: key}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: fleet}
spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: fleet}}
`, host.SSHURL("acme/fleet")))
	kubectl(t, c, "wait kustomization/fleet --for=condition=Ready --timeout=60s")

	if object, err := c.Get("v1", "ConfigMap", "default", "hello"); object == nil {
		t.Errorf("the object from Git is missing: %v", err)
	}
	if object, err := c.Get("apps/v1", "Deployment", "gitops", "helm-controller"); object != nil || err != nil {
		t.Errorf("helmController.create was ignored: %v", err)
	}
	got := kubectl(t, c, "get crd gitrepositories.source.toolkit.fluxcd.io -o jsonpath={.metadata.annotations.kept}")
	if got != "yes" {
		t.Errorf("crds.annotations was ignored: %q", got)
	}
}
