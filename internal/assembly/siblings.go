package assembly

import (
	"reflect"
	"slices"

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

// elsewhere lists what linked stacks put in the same cluster, and this one does not. An object in both is
// refused, since destroying either stack would take it from the other.
func (a *assembler) elsewhere(cluster *Cluster, members []member) (ids []kube.ID) {
	siblings := a.stack.siblings()
	if len(siblings) == 0 {
		return nil
	}
	here, listed := make(map[kube.ID]member, len(members)), map[kube.ID]bool{}
	for _, m := range members {
		here[m.Key()] = m
	}
	for _, sibling := range siblings {
		units := slices.DeleteFunc(slices.Clone(sibling.Units), func(u *Unit) bool { return u.Cluster == nil || !u.Cluster.sameAs(cluster) })
		// The sibling reports its own problems.
		theirs, _ := new(assembler).identify(units)
		for _, m := range theirs {
			ours, shared := here[m.Key()]
			switch {
			case !shared && !listed[m.Key()]:
				listed[m.Key()], ids = true, append(ids, m.ID)
			case shared && !ours.Kept():
				a.problems = append(a.problems, ours.Problem("is also in the stack %s, at %s; an object has one owner", sibling.Name, m.Position))
			}
		}
	}
	return ids
}

func (c *Cluster) sameAs(other *Cluster) bool {
	return c.Name == other.Name && reflect.DeepEqual(c.Providers, other.Providers)
}
