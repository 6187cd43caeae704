package main

import (
	"example.com/bindings/generated/gitlabhq/gitlab/deploykey"
	gitlab "example.com/bindings/generated/gitlabhq/gitlab/provider"
	helm "example.com/bindings/generated/hashicorp/helm/provider"
	"example.com/bindings/generated/hashicorp/helm/release"
	kubernetes "example.com/bindings/generated/hashicorp/kubernetes/provider"
	"example.com/bindings/generated/hashicorp/kubernetes/secretv1"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

const (
	gitRepository = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {url: "ssh://git@gitlab.com/acme/fleet.git", ref: {branch: main}, interval: 1m, secretRef: {name: flux-system}}
`
	kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {path: clusters/bench, interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`
)

func addFlux(stack cdktf.TerraformStack) {
	kubeconfig, context := new("~/.kube/config"), new("bench")
	kubernetes.NewKubernetesProvider(stack, new("kubernetes"),
		&kubernetes.KubernetesProviderConfig{ConfigPath: kubeconfig, ConfigContext: context})
	helm.NewHelmProvider(stack, new("helm"), &helm.HelmProviderConfig{
		Kubernetes: &helm.HelmProviderKubernetes{ConfigPath: kubeconfig, ConfigContext: context},
	})
	gitlab.NewGitlabProvider(stack, new("gitlab"), &gitlab.GitlabProviderConfig{})

	// The generated tls binding panics. A raw resource only spares this side from loading it.
	key := cdktf.NewTerraformResource(stack, new("key"),
		&cdktf.TerraformResourceConfig{TerraformResourceType: new("tls_private_key")})
	key.AddOverride(new("algorithm"), "ED25519")
	public := key.GetStringAttribute(new("public_key_openssh"))

	flux := release.NewRelease(stack, new("flux"), &release.ReleaseConfig{
		Name: new("flux"), Namespace: new("flux-system"), CreateNamespace: true,
		Repository: new("https://fluxcd-community.github.io/helm-charts"), Chart: new("flux2"), Version: new("2.18.3"),
	})
	secret := secretv1.NewSecretV1(stack, new("secret"), &secretv1.SecretV1Config{
		Metadata: &secretv1.SecretV1Metadata{Name: new("flux-system"), Namespace: flux.Namespace()},
		Data: &map[string]*string{
			"identity":     key.GetStringAttribute(new("private_key_openssh")),
			"identity.pub": public,
			"known_hosts":  new(`${file("known_hosts")}`),
		},
	})
	registered := deploykey.NewDeployKey(stack, new("deploy-key"), &deploykey.DeployKeyConfig{
		Project: new("acme/fleet"), Title: new("flux"), Key: public,
	})
	source := add(stack, parse([]byte(gitRepository))[0], secret, registered)
	add(stack, parse([]byte(kustomization))[0], source)
}
