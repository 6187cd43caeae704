// This program shows a construct that is made with the kit alone, beside a group, a policy and an aspect.
package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/stacks"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "the kubeconfig file")
	context    = flag.String("context", "dev", "the context in it")
	limit      = flag.Int("limit", 1000, "the most orders that may wait")
)

func main() {
	flag.Parse()
	stacks.Main(build)
}

func build(app cdktf.App) error {
	stack, err := stacks.New(app, "dev")
	if err != nil {
		return err
	}
	dev, err := cluster.New(stack, "main", cluster.Config{Kubeconfig: *kubeconfig, Context: *context})
	if err != nil {
		return err
	}
	platform, err := kit.NewGroup(stack, "platform")
	if err != nil {
		return err
	}
	broker, err := NewBroker(platform, "broker", Config{
		Cluster: dev,
		License: value.Variable("license"),
		Queues:  map[string]int{"orders": *limit},
	})
	var fault problem.Problem
	if errors.As(err, &fault) && fault.Field == "queues.orders" {
		return fmt.Errorf("-limit %s", fault.Message)
	}
	if err != nil {
		return err
	}
	shop, err := manifestset.New(stack, "shop", manifestset.Config{
		Cluster: dev,
		Sources: manifestset.Paths("shop.yaml"),
		Vars:    map[string]manifestset.Var{"password_id": {Text: broker.PasswordID()}},
	})
	if err != nil {
		return err
	}
	shop.Node().AddDependency(platform)
	cdktf.Aspects_Of(platform).Add(&shortHistory{})
	return policy.AddLabels(stack, map[string]string{"team": "platform"})
}

// shortHistory has Helm keep fewer revisions of each release.
type shortHistory struct{}

func (*shortHistory) Visit(construct constructs.IConstruct) {
	resource, isResource := construct.(cdktf.TerraformResource)
	if isResource && *resource.TerraformResourceType() == "helm_release" {
		resource.AddOverride(new("max_history"), 3)
	}
}
