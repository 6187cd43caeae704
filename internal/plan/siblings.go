package plan

import (
	"reflect"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Link makes two stacks, and all that are linked to either, parts of one whole. An object that moves between
// them is then let go by the one, instead of deleted, and adopted by the other.
func Link(a, b *Stack) {
	if !slices.Contains(a.linked, b) {
		a.linked, b.linked = append(a.linked, b), append(b.linked, a)
	}
}

// siblings lists the stack, and all that are linked to it.
func (s *Stack) siblings() []*Stack {
	found := []*Stack{s}
	for i := 0; i < len(found); i++ {
		for _, next := range found[i].linked {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found
}

// elsewhere refuses an object that a linked stack has too, since destroying either would take it from the other.
func (a *assembler) elsewhere(cluster *Cluster, members []member) (foreign engine.Foreign) {
	siblings := a.stack.siblings()
	var here map[kube.ID]member
	listed := map[kube.ID]bool{}
	for _, other := range a.stack.Project {
		isSibling := slices.Contains(siblings, other)
		units := slices.DeleteFunc(slices.Clone(other.Units), func(u *Unit) bool {
			isSame := u.Cluster != nil && (u.Cluster.isSurely(cluster) || isSibling && u.Cluster.sameAs(cluster))
			return !isSame || u.Cluster == cluster
		})
		if len(units) == 0 {
			continue
		}
		foreign.Stacks = append(foreign.Stacks, other.Name)
		if here == nil {
			here = byKey(members)
		}
		for _, u := range units {
			if u.installs() {
				foreign.All = append(foreign.All, engine.ReleaseID(u.Release))
			}
		}
		// The other stack reports its own problems.
		theirs, _ := new(assembler).identify(units)
		for _, m := range theirs {
			foreign.All = append(foreign.All, m.ID)
			ours, shared := here[m.Key()]
			switch {
			case !isSibling:
			case other == a.stack && m.IsGeneratedKey() && cluster.isEmpty():
				a.moveKey(cluster, m)
			case !shared && !listed[m.Key()]:
				listed[m.Key()] = true
				foreign.Linked = append(foreign.Linked, m.ID)
			case shared && !ours.Kept() && other != a.stack:
				a.problems = append(a.problems,
					ours.Problem("is also in the stack %s, at %s; an object has one owner", other.Name, m.Position))
			}
		}
	}
	return foreign
}

// isEmpty is true of a cluster that is only kept, as Terraform advises after a rename.
func (c *Cluster) isEmpty() bool {
	return !slices.ContainsFunc(c.Unit.Stack.Units, func(u *Unit) bool { return u.Cluster == c && u != c.Unit })
}

// moveKey takes a deploy key from the addresses that it had in a former cluster, since its resources adopt nothing.
func (a *assembler) moveKey(former *Cluster, key member) {
	for _, r := range key.unit.Terraform.Resources {
		from := &tf.Resource{Name: key.Label(former.Name), Block: r.Block}
		move := tfdoc.Move{From: from.Address(), To: r.Address()}
		overlaps := func(m tfdoc.Move) bool { return m.From == move.From || m.To == move.To }
		if r.Mode == tf.Managed && r.Name == key.Resource.Name && !slices.ContainsFunc(a.document.Moves, overlaps) {
			a.document.Moves = append(a.document.Moves, move)
		}
	}
}

func byKey(members []member) map[kube.ID]member {
	index := make(map[kube.ID]member, len(members))
	for _, m := range members {
		index[m.Key()] = m
	}
	return index
}

// sameAs reports whether two linked stacks, or one stack twice, describe a cluster alike.
func (c *Cluster) sameAs(other *Cluster) bool {
	isNamesake := c.Name == other.Name || c.Unit.Label == other.Unit.Label
	// Within a stack a variable has one value. The user's own providers leave the connection empty.
	isTwin := c.Unit.Stack == other.Unit.Stack && c.Providers != nil
	return (isNamesake || isTwin) && reflect.DeepEqual(c.Connection, other.Connection)
}

// isSurely reports whether two clusters are one, whatever variables each stack is given and whichever context is current.
func (c *Cluster) isSurely(other *Cluster) bool {
	ours, theirs := c.Connection, other.Connection
	sameFiles := ours.Kubeconfig == theirs.Kubeconfig && ours.Kubeconfigs == theirs.Kubeconfigs
	if ours.Host != theirs.Host || ours.Context != theirs.Context || !sameFiles {
		return false
	}
	return ours.Host+ours.Context != "" && !expr.Deferred(ours.Host+ours.Context) && !holdsToken(ours.Kubeconfig)
}
