package plan

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// describeGroups returns a cluster's groups with their edges, for their engine.
func describeGroups(groups []*group) (described []*engine.Group) {
	members := map[*Step]*engine.Member{}
	for _, g := range groups {
		g.DependsOn, g.Tokens = g.dependencies()
		for _, step := range g.steps {
			members[step] = &engine.Member{Object: step.Objects[0]}
			g.Members = append(g.Members, members[step])
		}
		described = append(described, &g.Group)
	}
	gates := map[string][]*Step{}
	for step, m := range members {
		for _, first := range step.ownWaits() {
			if members[first] != nil {
				m.After = append(m.After, first.Objects[0])
			}
		}
		for _, first := range step.WaitsFor {
			if m.Needs != nil && members[first] != nil && needs(m.Object, first.Objects[0].ID) {
				m.Needed = append(m.Needed, first.Objects[0])
			}
		}
		for _, gate := range gatesBefore(step, nil) {
			gates[gate.Units[0].Name] = gate.WaitsFor
			m.AfterGates = append(m.AfterGates, gate.Units[0].Name)
		}
		if step.junction != nil {
			gates[step.junction.name] = step.junction.members
			m.AfterGates = append(m.AfterGates, step.junction.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		for _, step := range gates[name] {
			if m := members[step]; m != nil {
				m.Gates = append(m.Gates, name)
			}
		}
	}
	return described
}

func needs(o *engine.Object, id kube.ID) bool {
	return slices.ContainsFunc(o.Needs, func(needed kube.ID) bool { return needed.Key() == id.Key() })
}

// gatesBefore adds to found the gates that a step waits for, and those that they do.
func gatesBefore(step *Step, found []*Step) []*Step {
	for _, first := range step.WaitsFor {
		if first.Resource == nil && !slices.Contains(found, first) {
			found = gatesBefore(first, append(found, first))
		}
	}
	return found
}

// dependencies lists what comes just before a group. It looks through gates, which may wait for the group itself.
func (g *group) dependencies() (addresses, tokens []string) {
	seen := map[*Step]bool{}
	var visit func(step *Step)
	visit = func(step *Step) {
		for _, token := range step.external() {
			if !slices.Contains(tokens, token) {
				tokens = append(tokens, token)
			}
		}
		for _, first := range step.WaitsFor {
			if seen[first] || first.Resource == g.Resource {
				continue
			}
			seen[first] = true
			if first.Resource == nil {
				visit(first)
			} else {
				addresses = append(addresses, first.lastAddress())
			}
		}
	}
	for _, step := range g.steps {
		visit(step)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), tokens
}
