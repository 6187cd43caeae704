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

// assemble plans the stack, unless it has been since the App last changed.
func (s *Stack) assemble() error {
	s.app.buildModels()
	if s.assembled != nil || s.faults != nil {
		return s.faults.Err()
	}
	assembled, err := s.model.Assemble()
	if err == nil {
		s.assembled, s.encoded, s.shown = assembled, assembled.Document.Encode(), nil
	}
	return err
}

func (s *Stack) fillModel() {
	s.faults = slices.Clone(s.misuse)
	s.nodeOfUnit = map[*plan.Unit]*Node{}
	units, clusters := map[*Node]*plan.Unit{}, map[*Cluster]*plan.Cluster{}
	for _, n := range s.nodes {
		unit := n.Declared
		unit.Stack, unit.Wanted, unit.Policies = s.model, n.wanted, s.policiesOf(n)
		units[n], s.nodeOfUnit[&unit] = &unit, n
		s.model.Units = append(s.model.Units, &unit)
		if n.Cluster != nil && n.Cluster.Node == n {
			clusters[n.Cluster] = s.clusterModel(n, &unit)
		}
		unit.Cluster = clusters[n.Cluster]
		if n.Cluster != nil && unit.Cluster == nil {
			s.faults = append(s.faults, problem.Problem{
				Position: unit.Origin, Construct: unit.Label, Field: "cluster", Message: "has been removed from the tree",
			})
		}
		for _, r := range n.removed {
			remove(&unit, r)
		}
	}
	for _, n := range s.nodes {
		unit := units[n]
		wait := func(d dependencies) {
			for _, first := range d.nodes {
				// One that has been removed holds nothing to wait for.
				if units[first] != nil {
					unit.WaitsFor = appendNew(unit.WaitsFor, units[first])
				}
			}
			unit.External = appendNew(unit.External, d.tokens...)
		}
		for _, outer := range n.chain() {
			wait(outer.dependsOn)
		}
		for _, outer := range n.outer.chain() {
			units[outer].Members = append(units[outer].Members, unit)
		}
		if n.blocks != nil {
			s.addBlocks(n, unit)
		}
		if n.isUninstalled() {
			uninstall(unit)
		}
		wait(n.waitsFor)
	}
	s.modelFolder(units)
}

// addBlocks makes a construct's gate wait for the user's own blocks in it, through a member that declares nothing.
func (s *Stack) addBlocks(n *Node, unit *plan.Unit) {
	member := &plan.Unit{
		Stack: s.model, Label: unit.Label, Name: unit.Name + "_blocks", Cluster: unit.Cluster, Terraform: tfdoc.New(),
	}
	for _, b := range n.blocks {
		member.External = append(member.External, *b.Fqn())
	}
	unit.Members = append(unit.Members, member)
	s.model.Units = append(s.model.Units, member)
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

// remove takes one of its own resources from a unit, with the object or the release that it stands for.
func remove(unit *plan.Unit, gone *tf.Resource) {
	unit.Terraform = unit.Terraform.Without(gone)
	unit.Objects = slices.DeleteFunc(slices.Clone(unit.Objects), func(o apply.Object) bool { return o.Resource == gone })
	if unit.Release != nil && unit.Release.Resource == gone {
		unit.Release = nil
	}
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
