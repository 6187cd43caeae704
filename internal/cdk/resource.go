package cdk

import (
	"errors"
	"maps"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// resource is one of our managed resources, as a node of the tree. cdktf writes what the user sets on it, and our
// arguments are laid under that: cdktf would rewrite any text in them that looks like a template or a token.
type resource struct {
	cdktf.TerraformResource
	kind, name string
	// owner is the construct that holds the node.
	owner *Node
	// declared is nil for a resource that the plan adds, such as a group of objects.
	declared *tf.Resource
	// sharers lists the constructs whose objects it applies, if there are several.
	sharers []*Node
}

func (r *resource) address() string { return r.kind + "." + r.name }

// OverrideLogicalId is refused, since our other blocks and the state know the resource by its name.
func (r *resource) OverrideLogicalId(*string) {
	r.owner.Stack.refuse(r.owner.Declared.Label, errors.New(r.address()+" cannot be given another logical id"))
}

// SynthesizeAttributes shows the resource's arguments to aspects, and to cdktf's Testing.
func (r *resource) SynthesizeAttributes() *map[string]any {
	arguments := map[string]any{}
	if s := r.owner.Stack; s.showsArguments {
		maps.Copy(arguments, kube.Map(s.shownTree()).Map("resource", r.kind, r.name))
	}
	maps.DeleteFunc(arguments, func(name string, _ any) bool { return isMetaArgument(name) })
	return &arguments
}

func (s *Stack) addResource(owner *Node, id string, of *tf.Resource) *resource {
	r := &resource{kind: of.Block.Type(), name: of.Name, owner: owner}
	config := &cdktf.TerraformResourceConfig{TerraformResourceType: &r.kind}
	cdktf.NewTerraformResource_Override(r, owner.construct, &id, config)
	r.TerraformResource.OverrideLogicalId(&r.name)
	s.resources = append(s.resources, r)
	return r
}

func managed(resources []*tf.Resource) []*tf.Resource {
	return slices.DeleteFunc(slices.Clone(resources), func(r *tf.Resource) bool { return r.Mode != tf.Managed })
}

// addDeclaredResources names each node for its type, unless the construct has several of that type.
func (n *Node) addDeclaredResources() {
	declared := managed(n.Declared.Terraform.Resources)
	counts := map[string]int{}
	for _, r := range declared {
		counts[r.Block.Type()]++
	}
	for _, r := range declared {
		id := r.Block.Type()
		if counts[id] > 1 {
			id = r.Address()
		}
		added := n.Stack.addResource(n, id, r)
		added.declared = r
		if len(declared) == 1 {
			n.place.SetDefaultChild(added)
		}
	}
}

// addPlannedResources gives a node to each resource that only the whole stack's plan can name, in place of those of an
// earlier plan.
func (s *Stack) addPlannedResources() {
	if s.app.isSealed {
		return
	}
	planned := s.plannedAddresses()
	for _, r := range s.resources {
		if !planned[r.address()] {
			r.owner.place.TryRemoveChild(r.Node().Id())
		}
	}
	s.resources = slices.DeleteFunc(s.resources, func(r *resource) bool { return !planned[r.address()] })
	present, owners := s.resourcesByAddress(), s.assembled.Owners()
	for _, r := range managed(s.assembled.Document.Resources) {
		var sharers []*Node
		for _, unit := range owners[r.Address()] {
			sharers = append(sharers, s.nodeOfUnit[unit])
		}
		node := present[r.Address()]
		if node == nil {
			node = s.addResource(holderOf(sharers), r.Address(), r)
		}
		node.sharers = sharers
	}
}

func (s *Stack) plannedAddresses() map[string]bool {
	planned := map[string]bool{}
	for _, r := range s.assembled.Document.Resources {
		planned[r.Address()] = true
	}
	return planned
}

// holderOf puts a resource that several constructs share under their cluster.
func holderOf(sharers []*Node) *Node {
	if len(sharers) > 1 {
		return sharers[0].Cluster.Node
	}
	return sharers[0]
}

func (s *Stack) resourcesByAddress() map[string]*resource {
	found := make(map[string]*resource, len(s.resources))
	for _, r := range s.resources {
		found[r.address()] = r
	}
	return found
}

// checkVisited refuses a plan that an aspect has changed so that a resource has no node. What aspects set on that
// resource, or check of it, would be lost in silence.
func (s *Stack) checkVisited() error {
	var problems problem.List
	present := s.resourcesByAddress()
	for _, r := range managed(s.assembled.Document.Resources) {
		if present[r.Address()] == nil {
			problems.Field("", "stack %s: an aspect has removed or regrouped %s, which the stack needs; "+
				"add, remove and order constructs before synthesis", s.Name, r.Address())
		}
	}
	return problems.Err()
}

// aspect is the first to visit a stack's constructs, so that the aspects which follow find all its resources.
type aspect struct{ stack *Stack }

func (a *aspect) Visit(construct constructs.IConstruct) {
	if r, isOurs := construct.(*resource); isOurs {
		r.visitForSharers()
	} else if construct.Node() == a.stack.place {
		a.stack.beforeAspects()
	}
}

// visitForSharers calls the aspects of the constructs that share the resource, which cdktf would miss.
func (r *resource) visitForSharers() {
	if len(r.sharers) < 2 {
		return
	}
	called := aspectsOver(r.owner)
	for _, sharer := range r.sharers {
		for _, theirs := range aspectsOver(sharer) {
			if !slices.Contains(called, theirs) {
				called = append(called, theirs)
				theirs.Visit(r)
			}
		}
	}
}

func aspectsOver(n *Node) (aspects []cdktf.IAspect) {
	for _, scope := range *n.place.Scopes() {
		aspects = append(aspects, *cdktf.Aspects_Of(scope).All()...)
	}
	return aspects
}
