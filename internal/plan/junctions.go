package plan

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// A junction stands between many steps and the many that they all wait for, as every workload does for the servers of
// catch-all webhooks. It is written as a gate is, and takes an edge for each step instead of one for each pair.
// The order itself does not change.
type junction struct {
	name    string
	members []*Step
}

// many is the least number of steps on each side of a junction.
const many = 16

// mayShare reports whether a step's wait for another can go through a junction.
func (s *Step) mayShare(first *Step) bool {
	switch {
	case s.Resource == nil || first.Resource == nil:
		return false
	case s.grouped:
		// The provider looks for an object's CRD among its own edges.
		return first.grouped && first.cluster == s.cluster && first.Objects[0].GroupKind != kube.Definition
	}
	return s.Resource.Mode == tf.Managed && first.Resource.Mode == tf.Managed
}

func (a *assembler) findJunctions() {
	waiters := make([]int, len(a.steps))
	for _, step := range a.steps {
		for _, first := range step.WaitsFor {
			waiters[first.index]++
		}
	}
	common := func(step *Step) []*Step {
		return slices.DeleteFunc(slices.Clone(step.WaitsFor), func(first *Step) bool {
			return waiters[first.index] < many || !step.mayShare(first)
		})
	}
	type identity struct {
		grouped bool
		members string
	}
	sharers := map[identity][]*Step{}
	for _, step := range a.steps {
		if members := common(step); len(members) >= many {
			var indexes []byte
			for _, member := range members {
				indexes = binary.AppendVarint(indexes, int64(member.index))
			}
			id := identity{step.grouped, string(indexes)}
			sharers[id] = append(sharers[id], step)
		}
	}
	for _, steps := range sharers {
		if len(steps) >= many {
			shared := newJunction(common(steps[0]))
			for _, step := range steps {
				step.junction = shared
			}
		}
	}
}

// newJunction names it after its members, so that the same input gives the same output.
func newJunction(members []*Step) *junction {
	var names []string
	for _, member := range members {
		names = append(names, member.Address()+" "+member.String())
	}
	slices.Sort(names)
	return &junction{name: "fluxstack_shared_" + expr.Digest(strings.Join(names, "\n"), 10), members: members}
}

// ownWaits is WaitsFor without what the step's junction stands for.
func (s *Step) ownWaits() []*Step {
	if s.junction == nil {
		return s.WaitsFor
	}
	return slices.DeleteFunc(slices.Clone(s.WaitsFor), func(first *Step) bool {
		_, isMember := slices.BinarySearchFunc(s.junction.members, first, func(a, b *Step) int { return a.index - b.index })
		return isMember
	})
}

// declare adds the junction to a document as a local value, and returns its address.
func (j *junction) declare(document *tfdoc.Document) string {
	if document.Locals[j.name] == nil {
		var references []string
		for _, member := range j.members {
			references = append(references, member.last().Touch())
		}
		document.Locals[j.name] = slices.Compact(references)
	}
	return "local." + j.name
}
