package order

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

func boundRole(binding *kube.Object) kube.ID {
	name := binding.Body.String("roleRef", "name")
	if binding.Body.String("roleRef", "kind") == kube.Role.Kind {
		return kube.Role.Named(binding.Namespace, name)
	}
	return kube.ClusterRole.Named("", name)
}

// aggregatedRoles makes a ClusterRole wait for those that its aggregationRule selects. Were they deleted
// together, the cluster could write the role's new rules after it had gone, and so create it again.
func (in *inference) aggregatedRoles() {
	roles := in.byKind[kube.ClusterRole]
	for _, whole := range roles {
		for _, written := range in.objects[whole].Body.Maps("aggregationRule", "clusterRoleSelectors") {
			selector := parseSelector(written)
			for _, part := range roles {
				if selector.Matches(labelsOf(in.objects[part])) {
					in.gathered[whole] = append(in.gathered[whole], part)
				}
			}
		}
		in.prefer(whole, in.gathered[whole])
	}
	for whole := range in.gathered {
		for _, role := range in.withParts(whole) {
			if in.objects[role].Body["aggregationRule"] != nil {
				in.Tiers[whole]++
			}
		}
	}
}

// withParts lists a role, and those aggregated into it at any depth.
func (in *inference) withParts(role int) []int {
	roles := []int{role}
	for next := 0; next < len(roles); next++ {
		for _, part := range in.gathered[roles[next]] {
			if !slices.Contains(roles, part) {
				roles = append(roles, part)
			}
		}
	}
	return roles
}

// rulesOf lists what a binding allows, as far as the stack shows. Every cluster has the role cluster-admin.
func (in *inference) rulesOf(binding *kube.Object) (rules []kube.Map) {
	if boundRole(binding) == kube.ClusterRole.Named("", "cluster-admin") {
		all := []any{"*"}
		return []kube.Map{{"apiGroups": all, "resources": all, "verbs": all}}
	}
	if bound, found := in.find(boundRole(binding)); found {
		for _, role := range in.withParts(bound) {
			rules = append(rules, in.objects[role].Body.Maps("rules")...)
		}
	}
	return rules
}
