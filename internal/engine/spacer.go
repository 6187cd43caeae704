package engine

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// withSpacers puts an empty ConfigMap after each tier of aggregated roles that nothing else parts from the next.
// Helm deletes neighbours of one kind at once. If a role and its part go together, the cluster may write the role's
// new rules after it has gone, which creates it again.
func withSpacers(release string, items []item) []item {
	spaced, tier := make([]item, 0, len(items)), 0
	for _, it := range items {
		// Helm does not delete a kept object, and meets a deferred one last.
		if !it.keep && !expr.Deferred(it.json) {
			if it.GroupKind == kube.ClusterRole && it.tier < tier {
				body := kube.Map{"apiVersion": "v1", "kind": kube.ConfigMap.Kind}.With(fmt.Sprintf("%s-spacer-%d", release, tier), "metadata", "name")
				spaced = append(spaced, newItem(&Object{Object: apply.Object{Object: kube.NewObject(body, problem.Position{}), Options: &apply.Options{}}}))
			}
			tier = it.tier
		}
		spaced = append(spaced, it)
	}
	return spaced
}
