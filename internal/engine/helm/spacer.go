package helm

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// withSpacers puts an empty ConfigMap after each tier of aggregated roles that nothing else parts from the next.
// Helm deletes neighbours of one kind at once. If a role and its part go together, the cluster may write the role's
// new rules after it has gone, which creates it again.
func withSpacers(release string, items []registry.Item) []registry.Item {
	spaced, tier := make([]registry.Item, 0, len(items)), 0
	for _, it := range items {
		// Helm does not delete a kept object, and meets a deferred one last.
		if !it.Stays && !expr.Deferred(it.JSON) {
			if it.GroupKind == kube.ClusterRole && it.Tier < tier {
				spaced = append(spaced, spacer(fmt.Sprintf("%s-spacer-%d", release, tier)))
			}
			tier = it.Tier
		}
		spaced = append(spaced, it)
	}
	return spaced
}

func spacer(name string) registry.Item {
	body := kube.Map{"apiVersion": "v1", "kind": kube.ConfigMap.Kind}.With(name, "metadata", "name")
	declared := apply.Object{Object: kube.NewObject(body, problem.Position{}), Options: &apply.Options{}}
	return registry.NewItem(&engine.Object{Object: declared}, false)
}
