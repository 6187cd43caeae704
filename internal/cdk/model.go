package cdk

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// buildModels describes each stack as it now stands, for package plan. What constructs have declared is copied, since
// a stack may be planned again after more was added to it.
func (a *appState) buildModels() {
	if a.modelled {
		return
	}
	a.modelled = true
	project := make([]*plan.Stack, len(a.stacks))
	for i, s := range a.stacks {
		s.model = &plan.Stack{Name: s.Name, InState: s.InState, Project: project, Resolve: s.Preview}
		s.assembled = nil
		s.fillModel()
		project[i] = s.model
	}
	a.linkStacks()
}

func (s *Stack) fillModel() {
	s.faults = nil
	units, clusters := map[*Node]*plan.Unit{}, map[*Cluster]*plan.Cluster{}
	for _, n := range s.nodes {
		unit := n.Declared
		unit.Stack, unit.Wanted = s.model, n.wanted
		units[n] = &unit
		s.model.Units = append(s.model.Units, &unit)
		if n.Cluster != nil && n.Cluster.Node == n {
			clusters[n.Cluster] = s.clusterModel(n, &unit)
		}
		unit.Cluster = clusters[n.Cluster]
	}
	for _, n := range s.nodes {
		unit := units[n]
		wait := func(d dependencies) {
			for _, first := range d.nodes {
				unit.WaitsFor = appendNew(unit.WaitsFor, units[first])
			}
			unit.External = appendNew(unit.External, d.tokens...)
		}
		for _, outer := range s.nodes {
			if !outer.holds(n) {
				continue
			}
			wait(outer.dependsOn)
			if outer != n {
				units[outer].Members = append(units[outer].Members, unit)
			}
			if outer.Uninstall {
				uninstall(unit)
			}
		}
		wait(n.waitsFor)
	}
}

func (s *Stack) clusterModel(n *Node, unit *plan.Unit) *plan.Cluster {
	cluster := &plan.Cluster{Cluster: n.Cluster.Cluster, Unit: unit, Lent: map[string]bool{}}
	cluster.Keep = map[string]bool{}
	maps.Copy(cluster.Keep, n.Cluster.Keep)
	var problems problem.List
	for _, name := range n.lent {
		problem.OneOf(&problems, "Provider", name, tf.Kubectl, tf.Kubernetes, tf.Helm)
		cluster.Keep[name], cluster.Lent[name] = true, true
	}
	for _, p := range problems {
		p.Construct = unit.Label
		s.faults = append(s.faults, p)
	}
	return cluster
}

// uninstall leaves a unit only its providers, which Terraform needs to delete what it made.
func uninstall(unit *plan.Unit) {
	declared := unit.Terraform
	unit.Terraform, unit.Objects, unit.Release, unit.Overrides = tfdoc.New(), nil, nil, nil
	unit.Terraform.Providers = declared.Providers
	unit.Terraform.Variables = declared.Variables
	unit.Terraform.Locals = declared.Locals
	if cluster := unit.Cluster; cluster != nil {
		cluster.Keep[tf.Kubernetes], cluster.Keep[tf.Helm] = true, true
		cluster.Keep[tf.Kubectl] = cluster.Keep[tf.Kubectl] || cluster.Engine == apply.Kubectl
	}
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// linkStacks lets objects move between the stacks that cdktf's AddDependency has ordered.
func (a *appState) linkStacks() {
	ours := map[constructs.Node]*plan.Stack{}
	for _, s := range a.stacks {
		ours[s.place] = s.model
	}
	seen := map[constructs.Node]*plan.Stack{}
	var visit func(stack cdktf.TerraformStack) *plan.Stack
	visit = func(stack cdktf.TerraformStack) *plan.Stack {
		key := stack.Node()
		if seen[key] != nil {
			return seen[key]
		}
		// A stack with none of our constructs still joins those on either side of it.
		seen[key] = cmp.Or(ours[key], &plan.Stack{})
		for _, first := range *stack.Dependencies() {
			plan.Link(seen[key], visit(first))
		}
		return seen[key]
	}
	for _, s := range a.stacks {
		visit(s.stack)
	}
}
