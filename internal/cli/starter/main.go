// This program synthesizes a stack for each environment into cdktf.out.
package main

import (
	"errors"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/stacks"
)

// Applying needs GITLAB_TOKEN, or GITHUB_TOKEN for github.com.
const repository = "git@gitlab.com:acme/fleet.git"

type environment struct {
	name string
	// context comes from `kubectl config get-contexts`.
	context string
}

var environments = []environment{
	{name: "dev", context: "kind-dev"},
	{name: "prod", context: "prod"},
}

func main() { stacks.Main(build) }

func build(app cdktf.App) error {
	for _, env := range environments {
		stack, err := stacks.New(app, env.name)
		if err == nil {
			err = env.fill(stack)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (env environment) fill(stack cdktf.TerraformStack) error {
	target, err := cluster.New(stack, "main", cluster.Config{Context: env.context})
	if err != nil {
		return err
	}
	_, fluxErr := flux.New(stack, "flux", flux.Config{
		Cluster: target,
		URL:     repository,
		Path:    "clusters/" + env.name,
	})
	_, baseErr := manifestset.New(stack, "base", manifestset.Config{
		Cluster: target,
		Sources: manifestset.Paths("manifests/"),
		Vars:    map[string]manifestset.Var{"environment": manifestset.Text(env.name)},
	})
	return errors.Join(fluxErr, baseErr)
}
