// This program puts fluxstack's constructs in a plain cdktf stack, among resources of its own.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"

	"example.com/user/tenant"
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
	version := flag.String("kubernetes", "", "a version to pin the kubernetes provider to")
	flag.Parse()

	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, new("dev"))
	target := must(cluster.New(stack, "main", cluster.Config{Kubeconfig: *kubeconfig, Context: *context}))
	if *version != "" {
		stack.AddOverride(new("terraform.required_providers.kubernetes"), map[string]any{"source": "hashicorp/kubernetes", "version": *version})
	}
	configMap := func(name string, data map[string]any, after ...cdktf.ITerraformDependable) cdktf.TerraformResource {
		resource := cdktf.NewTerraformResource(stack, &name, &cdktf.TerraformResourceConfig{
			TerraformResourceType: new("kubernetes_config_map_v1"),
			DependsOn:             &after,
		})
		resource.AddOverride(new("provider"), target.Provider("kubernetes"))
		resource.AddOverride(new("metadata"), map[string]any{"name": name})
		resource.AddOverride(new("data"), data)
		return resource
	}

	// Only the server knows a uid, so this is unknown until the apply.
	seed := *configMap("seed", map[string]any{"for": "tokens"}).GetStringAttribute(new("metadata[0].uid"))
	// The steps that take no token are ordered by DependsOn alone.
	gate := configMap("gate", map[string]any{"seed": seed})
	red := must(tenant.New(stack, "red", target, seed, gate))
	between := configMap("between", map[string]any{"for": "order"}, red.Objects, red.Login)
	blue := must(tenant.New(stack, "blue", target, seed, between))
	shop := must(helmrelease.New(stack, "shop", helmrelease.Config{
		Cluster:   target,
		Chart:     "./chart",
		Values:    map[string]any{"seed": seed},
		DependsOn: []cdktf.ITerraformDependable{blue.Objects},
	}))
	configMap("report", map[string]any{"version": shop.Attribute("metadata.app_version")})
	app.Synth()
}
