package cdk

import (
	"fmt"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// cdktf tells nobody of TryRemoveChild or AddDependency, so the tree is read before each plan.

// readTrees reads every stack, since one stack's plan depends on what the others declare.
func (a *appState) readTrees() {
	count := len(a.stacks)
	a.stacks = slices.DeleteFunc(a.stacks, func(s *Stack) bool { return !a.isSealed && !isInTree(s.place) })
	a.modelled = a.modelled && len(a.stacks) == count
	for _, s := range a.stacks {
		s.readTree()
		s.isRead = true
	}
}

// isInTree is needed since a construct that has been removed still names its scope.
func isInTree(place constructs.Node) bool {
	scope := place.Scope()
	if scope == nil {
		return true
	}
	child := scope.Node().TryFindChild(place.Id())
	return child != nil && child.Node() == place && isInTree(scope.Node())
}

func (s *Stack) readTree() {
	if s.app.isSealed {
		return
	}
	all := *s.place.FindAll("")
	s.dropRemoved(all)
	for _, group := range s.open {
		group.gatherBlocks()
	}
	// The first is the stack, whose own order is cdktf's to keep.
	for _, construct := range all[1:] {
		for _, first := range *construct.Node().Dependencies() {
			s.order(construct, first)
		}
	}
}

// dropRemoved forgets the constructs and resources that are not among those of the tree.
func (s *Stack) dropRemoved(all []constructs.IConstruct) {
	present := make(map[constructs.IConstruct]bool, len(all))
	for _, construct := range all {
		present[construct] = true
	}
	s.forget(func(n *Node) bool { return !present[n.construct] })
	for _, n := range s.nodes {
		count := len(n.blocks)
		n.blocks = slices.DeleteFunc(n.blocks, func(b block) bool { return !present[b] })
		if len(n.blocks) != count {
			s.changed()
		}
	}
	for _, r := range s.resources {
		if !present[r] && r.declared != nil {
			r.owner.removed = append(r.owner.removed, r.declared)
			s.changed()
		}
	}
	s.resources = slices.DeleteFunc(s.resources, func(r *resource) bool { return !present[r] })
}

// forget drops constructs that have left the tree, with the policies that were added in them.
func (s *Stack) forget(isGone func(*Node) bool) {
	for _, n := range s.nodes {
		if isGone(n) {
			s.app.policies = slices.DeleteFunc(s.app.policies, func(p scopedPolicy) bool { return p.place == n.place })
			s.changed()
		}
	}
	s.nodes = slices.DeleteFunc(s.nodes, isGone)
	s.open = slices.DeleteFunc(s.open, isGone)
}

// block is a resource, a data source or a module.
type block interface {
	constructs.IConstruct
	cdktf.ITerraformDependable
	DependsOn() *[]*string
	SetDependsOn(*[]*string)
}

// part is what a construct holds: constructs of ours, and blocks that none of those stands for.
type part struct {
	nodes  []*Node
	blocks []block
}

func (s *Stack) partOf(construct constructs.IConstruct) (p part) {
	for _, inner := range *construct.Node().FindAll("") {
		switch inner := inner.(type) {
		case *resource:
		case block:
			p.blocks = append(p.blocks, inner)
		default:
			if n := s.nodeAt[inner.Node()]; n != nil {
				p.nodes = append(p.nodes, n)
			}
		}
	}
	return p
}

// gatherBlocks makes members of the user's own blocks in a construct, so that they wait for what it depends on.
func (n *Node) gatherBlocks() {
	s := n.Stack
	for _, b := range s.partOf(n.construct).blocks {
		if slices.Contains(n.blocks, b) {
			continue
		}
		n.blocks = append(n.blocks, b)
		s.changed()
		s.putAfter(b, n.dependsOn)
	}
}

// order puts all that one construct holds after all that another does. Between two blocks of the user's it does
// nothing, as in cdktf.
func (s *Stack) order(later, first constructs.IConstruct) {
	firstStack := StackOf(first)
	after, before := s.partOf(later), firstStack.partOf(first)
	laterResource, _ := later.(*resource)
	firstResource, _ := first.(*resource)
	if firstResource != nil {
		before.nodes = appendNew([]*Node{firstResource.owner}, firstResource.sharers...)
	}
	waits := dependencies{nodes: before.nodes}
	for _, b := range before.blocks {
		waits.tokens = append(waits.tokens, *b.Fqn())
	}
	switch {
	case laterResource == nil && after.nodes == nil && before.nodes == nil:
	case firstStack != s:
		s.refuse(*later.Node().Path(), inOtherStack(*first.Node().Id(), firstStack))
	case laterResource != nil && firstResource != nil && laterResource.owner == firstResource.owner:
		addDependency(laterResource, firstResource.address())
	case laterResource != nil && laterResource.declared != nil:
		laterResource.owner.putAfter(waits)
	case laterResource != nil:
		s.putAfter(laterResource, waits)
	default:
		for _, n := range after.nodes {
			n.putAfter(waits)
		}
		for _, b := range after.blocks {
			s.putAfter(b, dependencies{nodes: waits.nodes})
		}
	}
}

func (n *Node) putAfter(first dependencies) {
	own := &n.waitsFor
	count := len(own.nodes) + len(own.tokens)
	own.nodes, own.tokens = appendNew(own.nodes, first.nodes...), appendNew(own.tokens, first.tokens...)
	if len(own.nodes)+len(own.tokens) != count {
		n.Stack.changed()
	}
}

func (s *Stack) putAfter(b block, first dependencies) {
	for _, n := range first.nodes {
		n.wantGate()
		addDependency(b, n.gate())
	}
	for _, template := range s.resolve(first.tokens) {
		addDependency(b, plainReference.ReplaceAllString(fmt.Sprint(template), "$1"))
	}
}

func addDependency(b block, address string) {
	var addresses []*string
	if given := b.DependsOn(); given != nil {
		addresses = *given
	}
	if !slices.ContainsFunc(addresses, func(given *string) bool { return *given == address }) {
		b.SetDependsOn(new(append(addresses, &address)))
	}
}

// refuse keeps, for synthesis to report, the fault of a call that cannot return one.
func (s *Stack) refuse(construct string, err error) {
	s.misuse = appendNew(s.misuse, problem.Problem{Construct: construct, Message: err.Error()})
	s.changed()
}
