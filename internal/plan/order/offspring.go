package order

import (
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// offspring makes a workload wait for the custom resource that an undeclared Secret or ConfigMap is named after,
// as operators name what they make. In a bundle, that resource would otherwise wait for the workload's release.
func (in *inference) offspring() {
	servers, served := map[int][]int{}, map[kube.ID][]int{}
	for _, e := range in.Edges {
		if o := in.objects[e.From]; in.objects[e.To].RollsOut() && !o.Builtin() {
			if id := (kube.ID{Namespace: o.Namespace, Name: o.Name}); servers[e.From] == nil {
				served[id] = append(served[id], e.From)
			}
			servers[e.From] = append(servers[e.From], e.To)
		}
	}
	for _, missing := range in.undeclared {
		id := missing.id
		for end := strings.LastIndex(id.Name, "-"); end > 0; end = strings.LastIndex(id.Name[:end], "-") {
			for _, resource := range served[kube.ID{Namespace: id.Namespace, Name: id.Name[:end]}] {
				// A name is too weak a sign to turn an operator's own order around.
				if !slices.Contains(servers[resource], missing.workload) {
					in.edge(missing.workload, resource, Preferred)
				}
			}
		}
	}
}

// undeclared is a Secret or ConfigMap that a workload needs, and that the stack lacks.
type undeclared struct {
	workload int
	id       kube.ID
}
