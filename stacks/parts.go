package stacks

import (
	"cmp"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
)

// part is one construct of a stack, waiting for its references.
type part struct {
	Placement
	add func(scope constructs.Construct, id string, in *cluster.Cluster, dependsOn dependencies) (kit.Node, error)
}

type dependencies = []cdktf.ITerraformDependable

// newPart takes pointers to the two fields of the config that references fill.
func newPart[Config any, Made kit.Node](
	placement Placement, add func(constructs.Construct, string, Config) (Made, error),
	config *Config, clusterField **cluster.Cluster, dependsOnField *dependencies,
) part {
	build := func(scope constructs.Construct, id string, in *cluster.Cluster, dependsOn dependencies) (kit.Node, error) {
		*clusterField, *dependsOnField = in, append(dependsOn, *dependsOnField...)
		return add(scope, id, *config)
	}
	return part{placement, build}
}

// parts lists the stack's constructs by their path in the file.
func (s Stack) parts() map[string]part {
	parts := map[string]part{}
	if s.Flux != nil {
		c := s.Flux.Config
		parts["flux"] = newPart(s.Flux.Placement, flux.New, &c, &c.Cluster, &c.DependsOn)
	}
	if s.FluxV1 != nil {
		c := s.FluxV1.V1Config
		parts["fluxV1"] = newPart(s.FluxV1.Placement, flux.NewV1, &c, &c.Cluster, &c.DependsOn)
	}
	if s.TerraformOperator != nil {
		c := *s.TerraformOperator
		parts["terraformOperator"] = newPart(c.Placement, terraformrun.NewOperator, &c.Config, &c.Cluster, &c.DependsOn)
	}
	for name, c := range s.Manifests {
		if c.Engine == manifestset.Helm {
			c.Bundle = cmp.Or(c.Bundle, kube.Slug(name, '-'))
		}
		c.Sources = withChartNames(c.Sources, name)
		parts["manifests."+name] = newPart(c.Placement, manifestset.New, &c.Config, &c.Cluster, &c.DependsOn)
	}
	for name, c := range s.Releases {
		c.Name = cmp.Or(c.Name, name)
		parts["releases."+name] = newPart(c.Placement, helmrelease.New, &c.Config, &c.Cluster, &c.DependsOn)
	}
	for name, c := range s.Secrets {
		c.Name = cmp.Or(c.Name, name)
		parts["secrets."+name] = newPart(c.Placement, secret.New, &c.Config, &c.Cluster, &c.DependsOn)
	}
	for name, c := range s.TerraformRuns {
		c.Name = cmp.Or(c.Name, name)
		parts["terraformRuns."+name] = newPart(c.Placement, terraformrun.New, &c.Config, &c.Cluster, &c.DependsOn)
	}
	return parts
}
