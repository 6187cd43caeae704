package assembly

import (
	"reflect"
	"slices"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
)

// Link makes two stacks, and all that are linked to either, parts of one whole. An object that moves between
// them is then let go by the one, instead of deleted, and adopted by the other.
func Link(a, b *Stack) {
	a.linked, b.linked = append(a.linked, b), append(b.linked, a)
}

func (s *Stack) siblings() []*Stack {
	found := []*Stack{s}
	for i := 0; i < len(found); i++ {
		for _, next := range found[i].linked {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found[1:]
}

// foreignObjects is what other stacks put in the same cluster.
type foreignObjects struct {
	// linked lists what linked stacks declare, and this one does not.
	linked []kube.ID
	// all lists what any other stack of the project declares.
	all []kube.ID
}

// elsewhere refuses an object that a linked stack has too, since destroying either would take it from the other.
func (a *assembler) elsewhere(cluster *Cluster, members []member) (foreign foreignObjects) {
	siblings := a.stack.siblings()
	var here map[kube.ID]member
	listed := map[kube.ID]bool{}
	for _, other := range a.stack.Project() {
		isSibling := slices.Contains(siblings, other)
		units := slices.DeleteFunc(slices.Clone(other.Units), func(u *Unit) bool {
			return u.Cluster == nil || !u.Cluster.isSurely(cluster) && (!isSibling || !u.Cluster.sameAs(cluster))
		})
		if other == a.stack || len(units) == 0 {
			continue
		}
		if here == nil {
			here = byKey(members)
		}
		for _, u := range units {
			if u.Release != nil {
				foreign.all = append(foreign.all, u.Release.asObject())
			}
		}
		// The other stack reports its own problems.
		theirs, _ := new(assembler).identify(units)
		for _, m := range theirs {
			foreign.all = append(foreign.all, m.ID)
			switch ours, shared := here[m.Key()]; {
			case !isSibling:
			case !shared && !listed[m.Key()]:
				listed[m.Key()] = true
				foreign.linked = append(foreign.linked, m.ID)
			case shared && !ours.Kept():
				a.problems = append(a.problems, ours.Problem("is also in the stack %s, at %s; an object has one owner", other.Name, m.Position))
			}
		}
	}
	return foreign
}

func byKey(members []member) map[kube.ID]member {
	index := make(map[kube.ID]member, len(members))
	for _, m := range members {
		index[m.Key()] = m
	}
	return index
}

// sameAs reports whether two linked stacks describe a cluster alike.
func (c *Cluster) sameAs(other *Cluster) bool {
	return c.Name == other.Name && reflect.DeepEqual(c.Connection, other.Connection)
}

// isSurely reports whether two clusters are one, whatever variables each stack is given and whichever context is current.
func (c *Cluster) isSurely(other *Cluster) bool {
	ours, theirs := c.Connection, other.Connection
	if ours.Host != theirs.Host || ours.Context != theirs.Context || ours.Kubeconfig != theirs.Kubeconfig || ours.Kubeconfigs != theirs.Kubeconfigs {
		return false
	}
	return ours.Host+ours.Context != "" && !expr.Deferred(ours.Host+ours.Context) && !holdsToken(ours.Kubeconfig)
}
