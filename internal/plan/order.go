package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
)

// order joins all edges, and returns the steps in order.
//
// Waiting for a unit means waiting for its gate: a local value that refers to its resources. That costs one
// edge instead of many, and leaves nothing in state to be renamed.
func (a *assembler) order() []*Step {
	resourceSteps := a.steps
	gates := map[*Unit]*Step{}
	for _, u := range a.stack.Units {
		gates[u] = a.addStep(nil, u.Cluster)
		gates[u].Units = []*Unit{u}
	}
	g := graph.New(len(a.steps))
	for _, e := range a.edges {
		g.Add(e.from.index, e.to.index, e.required)
	}
	for _, step := range a.steps {
		for _, u := range step.owners() {
			for _, first := range u.WaitsFor {
				g.Add(step.index, gates[first].index, true)
			}
		}
	}
	for _, u := range a.stack.Units {
		for _, inner := range u.Members {
			g.Add(gates[u].index, gates[inner].index, true)
		}
	}
	for _, step := range resourceSteps {
		for _, first := range step.Resource.After {
			g.Add(step.index, a.stepOf[first].index, true)
		}
		for _, u := range step.Units {
			if step.Resource.Mode == tf.Managed {
				g.Add(gates[u].index, step.index, true)
			}
		}
	}
	a.followTokens(g)
	solution, cycles := g.Solve()
	for _, cycle := range cycles {
		a.reportCycle(a.at(cycle))
	}
	ordered := a.at(solution.Order)
	for _, step := range ordered {
		step.WaitsFor = a.at(solution.WaitsFor[step.index])
	}
	return ordered
}

// writeDependencies gives depends_on to each resource that is not a group.
func (a *assembler) writeDependencies() {
	addresses := make([]string, len(a.steps))
	for i, step := range a.steps {
		addresses[i] = step.lastAddress()
	}
	for _, step := range a.steps {
		if step.Resource == nil || step.grouped {
			continue
		}
		var dependsOn []string
		for _, first := range step.ownWaits() {
			dependsOn = append(dependsOn, addresses[first.index])
		}
		if step.junction != nil {
			dependsOn = append(dependsOn, step.junction.declare(a.document))
		}
		slices.Sort(dependsOn)
		meta := step.Resource.Block.Common()
		meta.DependsOn = slices.Concat(meta.DependsOn, slices.Compact(dependsOn), step.external())
	}
}

func (a *assembler) at(indexes []int) []*Step {
	steps := make([]*Step, len(indexes))
	for i, index := range indexes {
		steps[i] = a.steps[index]
	}
	return steps
}

// owners lists the units whose dependencies hold for the step: its own, and its cluster's.
func (s *Step) owners() []*Unit {
	if s.cluster == nil || slices.Contains(s.Units, s.cluster.Unit) {
		return s.Units
	}
	return append(slices.Clip(s.Units), s.cluster.Unit)
}

func (s *Step) external() (tokens []string) {
	for _, u := range s.owners() {
		for _, token := range u.External {
			if !slices.Contains(tokens, token) {
				tokens = append(tokens, token)
			}
		}
	}
	return tokens
}

// Gates returns the local values for the gates that something refers to. A group names what is behind its gates.
func (a *Assembly) Gates() map[string]any {
	locals := map[string]any{}
	needed := map[*Step]bool{}
	for _, step := range slices.Backward(a.Steps) {
		if step.grouped {
			// Its engine may refer to what the cluster waits for.
			for _, first := range step.WaitsFor {
				if first.Resource == nil && slices.Contains(step.cluster.Unit.WaitsFor, first.Units[0]) {
					needed[first] = true
				}
			}
			continue
		}
		if step.Resource == nil && !needed[step] && !step.Units[0].Wanted {
			continue
		}
		for _, first := range step.WaitsFor {
			if first.Resource == nil {
				needed[first] = true
			}
		}
		if step.Resource != nil {
			continue
		}
		references, touched := []string{}, map[*tf.Resource]bool{}
		for _, first := range step.WaitsFor {
			if first.Resource == nil {
				references = append(references, expr.Ref("length(%s)", expr.Expr(first.Address())))
			} else if !touched[first.Resource] {
				touched[first.Resource] = true
				references = append(references, first.last().Touch())
			}
		}
		for _, token := range step.external() {
			references = append(references, expr.Ref("can(%s)", expr.Quote(token)))
		}
		locals[step.Units[0].Name] = references
	}
	return locals
}
