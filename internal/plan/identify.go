package plan

import (
	"cmp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// member is an object of a cluster, and the unit that declared it.
type member struct {
	*engine.Object
	unit *Unit
}

// identify settles each object's namespace, which needs the CRDs of the whole stack, and finds duplicates.
// It works on copies, since a stack may be assembled again after more was added to it.
func (a *assembler) identify(units []*Unit) (members []member, defined map[kube.GroupKind]kube.Scope) {
	defined = map[kube.GroupKind]kube.Scope{}
	for _, u := range units {
		for _, o := range u.Objects {
			if o.GroupKind == kube.Definition {
				defined[o.Defines()] = kube.Scope(o.Body.String("spec", "scope"))
			}
			copied := engine.Object{Object: o}
			copied.Options = cmp.Or(o.Options, &apply.Options{})
			if o.Resource == nil {
				copied.Engine = cmp.Or(copied.Options.Engine, u.Cluster.Engine)
			} else {
				copied.Body = writtenBody(o)
			}
			if copied.Position.File == "" {
				copied.Position = u.place()
			}
			members = append(members, member{&copied, u})
		}
	}
	first := make(map[kube.ID]member, len(members))
	for _, m := range members {
		if m.Resource == nil {
			a.settleNamespace(m.Object, defined)
		}
		earlier, taken := first[m.Key()]
		switch {
		case !taken || earlier.Implicit && !m.Implicit:
			first[m.Key()] = m
		case m.Implicit:
		case earlier.unit == m.unit:
			a.problems = append(a.problems, m.Problem("is already defined at %s", earlier.Position))
		default:
			a.problems = append(a.problems, m.Problem("is in %s, and also in %s at %s; an object has one owner",
				m.unit.Label, earlier.unit.Label, earlier.Position))
		}
	}
	for _, m := range members {
		if _, inUse := first[m.FormerID.Key()]; inUse {
			m.FormerID = kube.ID{}
		}
	}
	return slices.DeleteFunc(members, func(m member) bool { return first[m.Key()].Object != m.Object }), defined
}

func (a *assembler) settleNamespace(o *engine.Object, defined map[kube.GroupKind]kube.Scope) {
	scope := cmp.Or(o.BuiltinScope(), defined[o.GroupKind], o.Options.Scopes[o.GroupKind])
	if scope == "" && o.FluxKind() {
		scope = kube.Namespaced
	}
	namespace := cmp.Or(o.Namespace, o.Options.Namespace, kube.DefaultNamespace)
	switch {
	case scope == kube.Namespaced:
		o.SetNamespace(namespace)
	case scope == kube.ClusterScoped:
		if !o.Builtin() && o.Namespace != "" {
			o.FormerID = o.ID
		}
		o.SetNamespace("")
	case o.Namespace != "":
		// If the kind is cluster-scoped, the object had this identity for as long as its CRD was in the stack.
		o.FormerID = o.Named("", o.Name)
	case namespace != kube.DefaultNamespace && o.Engine == apply.Native:
		// The provider asks the server for the scope, and drops a namespace that the kind does not take.
		o.SetNamespace(namespace)
	case namespace != kube.DefaultNamespace || o.Engine == apply.Kubernetes:
		// A wrong guess would change the address later, and a changed address deletes the object.
		a.problems = append(a.problems, o.Problem(
			"names no namespace, and its CRD is not in this stack to say whether it needs one; "+
				"give it one, or add scopes: {%s: Namespaced} (or Cluster) to the set", o.GroupKind))
	}
}
