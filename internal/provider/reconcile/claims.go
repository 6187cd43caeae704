package reconcile

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// idSet compares identities as the server does.
type idSet struct {
	ids map[kube.ID]bool
	// names holds each identity without its namespace, which counts for nothing on a cluster-scoped kind.
	names      map[kube.ID]bool
	namespaces map[string]bool
	kinds      map[kube.GroupKind]bool
}

func newIDSet() idSet {
	return idSet{map[kube.ID]bool{}, map[kube.ID]bool{}, map[string]bool{}, map[kube.GroupKind]bool{}}
}

func (s idSet) add(id kube.ID) {
	s.ids[id.Key()] = true
	s.names[id.Named("", id.Name)] = true
	s.namespaces[id.Namespace] = true
	s.kinds[id.GroupKind] = true
}

func (s idSet) has(kind kube.GroupKind, live metav1.Object) bool {
	if live.GetNamespace() == "" {
		return s.names[kind.Named("", live.GetName())]
	}
	return s.ids[kind.Named(live.GetNamespace(), live.GetName()).Key()]
}

// needs reports whether deleting a Namespace or a CRD would take one of the set's objects with it.
func (s idSet) needs(id kube.ID, record Record) bool {
	return id.GroupKind == kube.Namespace && s.namespaces[id.Name] || s.kinds[kube.ParseGroupKind(record.Defines)]
}

// claims is what is declared in the cluster.
type claims struct{ here, otherEngines, otherStacks, unadoptable idSet }

// hasElsewhere reports whether another engine or stack declares an object.
func (c claims) hasElsewhere(kind kube.GroupKind, live metav1.Object) bool {
	return c.otherEngines.has(kind, live) || c.otherStacks.has(kind, live)
}

func claimsOf(file *wire.File) claims {
	c := claims{newIDSet(), newIDSet(), newIDSet(), newIDSet()}
	for _, group := range file.Groups {
		for _, o := range group {
			c.here.add(o.ID())
			if o.RunsOnce {
				c.here.add(markerOf(o.ID()).ID)
			}
		}
	}
	for _, key := range file.OtherEngines {
		c.otherEngines.add(wire.ParseKey(key, ""))
	}
	for _, key := range file.OtherStacks {
		id := wire.ParseKey(key, "")
		c.otherStacks.add(id)
		if id.GroupKind == kube.Job {
			c.otherStacks.add(markerOf(id).ID)
		}
	}
	for _, key := range file.Unadoptable {
		c.unadoptable.add(wire.ParseKey(key, ""))
	}
	return c
}
