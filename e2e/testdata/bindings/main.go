// This program puts fluxstack's constructs beside typed bindings, on the bindings' own providers.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"

	helm "example.com/bindings/generated/hashicorp/helm/provider"
	"example.com/bindings/generated/hashicorp/helm/release"
	"example.com/bindings/generated/hashicorp/kubernetes/namespacev1"
	kubernetes "example.com/bindings/generated/hashicorp/kubernetes/provider"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the kubeconfig file")
	context := flag.String("context", "", "its context")
	flag.Parse()

	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, new("dev"))
	target := must(cluster.New(stack, "main", cluster.Config{
		// The connection is for fluxstack's provider, the one that the stack does not bring.
		Kubeconfig: *kubeconfig,
		Context:    *context,
		Providers: []cdktf.TerraformProvider{
			kubernetes.NewKubernetesProvider(stack, new("kubernetes"), &kubernetes.KubernetesProviderConfig{ConfigPath: kubeconfig, ConfigContext: context}),
			helm.NewHelmProvider(stack, new("helm"), &helm.HelmProviderConfig{
				Kubernetes: &helm.HelmProviderKubernetes{ConfigPath: kubeconfig, ConfigContext: context},
			}),
		},
	}))

	namespace := namespacev1.NewNamespaceV1(stack, new("apps"), &namespacev1.NamespaceV1Config{
		Metadata: &namespacev1.NamespaceV1Metadata{Name: new("apps")},
	})
	seed := *namespace.Metadata().Uid()
	login := must(secret.New(stack, "login", secret.Config{
		Cluster: target, Namespace: "apps", Data: map[string]value.Value{"password": value.Text(seed)},
	}))
	settings := must(manifestset.New(stack, "settings", manifestset.Config{
		Cluster: target, Namespace: "apps", DependsOn: []cdktf.ITerraformDependable{namespace, login},
		Sources: []manifestset.Source{{Inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"}},
	}))
	ours := must(helmrelease.New(stack, "ours", helmrelease.Config{
		Cluster: target, Namespace: "apps", Chart: "./chart", Values: map[string]any{"seed": seed},
		DependsOn: []cdktf.ITerraformDependable{settings},
	}))
	release.NewRelease(stack, new("typed"), &release.ReleaseConfig{
		Name: new("typed"), Namespace: new("apps"), Chart: new("../../../chart"),
		Values:    &[]*string{new("seed: " + ours.Attribute("metadata.app_version"))},
		DependsOn: &[]cdktf.ITerraformDependable{ours},
	})
	app.Synth()
}
