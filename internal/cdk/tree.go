package cdk

import (
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// cdktf tells nobody of TryRemoveChild or AddDependency, so the tree is read before each plan.

// readTrees reads every stack, since one stack's plan depends on what the others declare.
func (a *appState) readTrees() {
	for _, s := range a.stacks {
		s.readTree()
		s.isRead = true
	}
}

func (s *Stack) readTree() {
	if s.app.isSealed {
		return
	}
	all := *s.place.FindAll("")
	s.dropRemoved(all)
	// The first is the stack, whose own order is cdktf's to keep.
	for _, construct := range all[1:] {
		if r, isOurs := construct.(*resource); isOurs && r.declared == nil {
			continue
		}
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
	count := len(s.nodes)
	s.nodes = slices.DeleteFunc(s.nodes, func(n *Node) bool { return !present[n.construct] })
	if len(s.nodes) != count {
		s.changed()
	}
	for _, r := range s.resources {
		if !present[r] && r.declared != nil {
			r.owner.removed = append(r.owner.removed, r.declared)
			s.changed()
		}
	}
	s.resources = slices.DeleteFunc(s.resources, func(r *resource) bool { return !present[r] })
}

// block is a resource, a data source or a module.
type block interface {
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
		_, isOurResource := inner.(*resource)
		if b, isBlock := inner.(block); isBlock && (!isOurResource || inner == construct) {
			p.blocks = append(p.blocks, b)
		}
		if n := s.nodeAt[inner.Node()]; n != nil {
			p.nodes = append(p.nodes, n)
		}
	}
	return p
}

// order puts all that one construct holds after all that another does. Between two blocks of the user's it does
// nothing, as in cdktf.
func (s *Stack) order(later, first constructs.IConstruct) {
	firstStack := StackOf(cdktf.TerraformStack_Of(first))
	after, before := s.partOf(later), firstStack.partOf(first)
	if r, isOurs := later.(*resource); isOurs {
		after = part{nodes: []*Node{r.owner}}
	}
	if firstStack != s {
		if after.nodes != nil || before.nodes != nil {
			s.refuse(*later.Node().Path(), inOtherStack(*first.Node().Id(), firstStack))
		}
		return
	}
	for _, n := range after.nodes {
		count := len(n.waitsFor.nodes) + len(n.waitsFor.tokens)
		n.waitsFor.nodes = appendNew(n.waitsFor.nodes, before.nodes...)
		for _, b := range before.blocks {
			n.waitsFor.tokens = appendNew(n.waitsFor.tokens, *b.Fqn())
		}
		if count != len(n.waitsFor.nodes)+len(n.waitsFor.tokens) {
			s.changed()
		}
	}
	for _, b := range after.blocks {
		for _, n := range before.nodes {
			n.wantGate()
			addDependency(b, n.gate())
		}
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
