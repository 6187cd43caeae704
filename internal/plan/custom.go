package plan

import (
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/plan/crd"
)

// checkCustomResources holds each object against the CRD of its kind, if the cluster gets that from this stack.
func (a *assembler) checkCustomResources(members []member) {
	members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.Resource != nil })
	objects := make([]*kube.Object, len(members))
	for i, m := range members {
		objects[i] = &m.Object.Object.Object
	}
	checker := crd.NewChecker(objects)
	for i, faults := range iter.Map(objects, func(o **kube.Object) []kube.Fault { return checker.Check(*o) }) {
		a.problems = append(a.problems, members[i].problems(faults)...)
	}
}

func (m member) problems(faults []kube.Fault) (problems problem.List) {
	for _, fault := range faults {
		if fault.Unknown && m.Options.AllowUnknownFields {
			continue
		}
		p := m.Problem("%s", fault.Message)
		if m.Locate != nil {
			p.Position = m.Locate(fault.Path...)
		}
		problems = append(problems, m.unit.locate(p))
	}
	slices.SortStableFunc(problems, func(p, q problem.Problem) int { return p.Line - q.Line })
	return problems
}
