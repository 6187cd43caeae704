package plan

import (
	"math/big"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// Grouped objects share a resource when the same outside things come before them, and the same come after.
// Outside things are the stack's other resources, the user's own, and the gates that those or another cluster wait for.
// Along every edge the first set can only grow and the second only shrink, so groups cannot form a cycle.

// group is the steps that share one resource, in order.
type group struct {
	engine.Group
	steps []*Step
}

// markers numbers names, so that a set of them is the bits of a number.
type markers struct {
	names []string
	bits  map[string]int
}

func (m *markers) add(set *big.Int, name string) {
	if _, known := m.bits[name]; !known {
		m.bits[name] = len(m.names)
		m.names = append(m.names, name)
	}
	set.SetBit(set, m.bits[name], 1)
}

func (m *markers) list(set *big.Int) (names []string) {
	for bit := range set.BitLen() {
		if set.Bit(bit) == 1 {
			names = append(names, m.names[bit])
		}
	}
	slices.Sort(names)
	return names
}

// surroundings is what decides a step's group.
type surroundings struct {
	before, after big.Int
	// feeds holds the before of each object that waits for this one. Without it, a Namespace could share a group with
	// a workload that needs something of that Namespace which comes after a release.
	feeds big.Int
}

// outsideSteps marks the steps that objects cannot share a resource across.
func outsideSteps(steps []*Step) []bool {
	outside := make([]bool, len(steps))
	for _, step := range steps {
		isWantedGate := step.Resource == nil && step.Units[0].Wanted
		if isWantedGate || step.Resource != nil && !step.grouped {
			outside[step.index] = true
		}
		for _, first := range step.WaitsFor {
			// A construct that only holds others has no cluster, and stands between none of them.
			isMember := step.Resource == nil && first.Resource == nil && slices.Contains(step.Units[0].Members, first.Units[0])
			if first.cluster != step.cluster && !first.grouped && (!isMember || step.cluster != nil) {
				outside[first.index] = true
			}
		}
	}
	return outside
}

func surround(ordered []*Step, names *markers) []surroundings {
	outside, around := outsideSteps(ordered), make([]surroundings, len(ordered))
	for _, step := range ordered {
		before := &around[step.index].before
		for _, address := range step.outside {
			names.add(before, address)
		}
		for _, first := range step.WaitsFor {
			before.Or(before, &around[first.index].before)
		}
		if outside[step.index] {
			names.add(before, step.Address())
		}
	}
	spelled := map[string]string{}
	for _, step := range slices.Backward(ordered) {
		own := &around[step.index]
		if outside[step.index] {
			names.add(&own.after, step.Address())
			own.feeds.SetInt64(0)
		}
		if step.grouped {
			bits := string(own.before.Bytes())
			if spelled[bits] == "" {
				spelled[bits] = "after " + strings.Join(names.list(&own.before), " ")
			}
			names.add(&own.feeds, spelled[bits])
		}
		for _, first := range step.WaitsFor {
			theirs := &around[first.index]
			theirs.after.Or(&theirs.after, &own.after)
			theirs.feeds.Or(&theirs.feeds, &own.feeds)
		}
	}
	return around
}

// group gives each grouped object the resource that it shares.
func (a *assembler) group(ordered []*Step) {
	if !slices.ContainsFunc(ordered, isGrouped) {
		return
	}
	type identity struct {
		cluster              *Cluster
		before, after, feeds string
	}
	names := &markers{bits: map[string]int{}}
	around, found := surround(ordered, names), map[identity]*group{}
	byAddress := map[string]*Step{}
	for _, step := range ordered {
		if step.Resource != nil && !step.grouped {
			byAddress[step.Address()] = step
		}
	}
	for _, step := range ordered {
		if !step.grouped {
			continue
		}
		own := &around[step.index]
		id := identity{step.cluster, string(own.before.Bytes()), string(own.after.Bytes()), string(own.feeds.Bytes())}
		if found[id] == nil {
			before := names.list(&own.before)
			step.Resource.Name = groupName(step.cluster.Name, before, names.list(&own.after), names.list(&own.feeds))
			found[id] = newGroup(step.Resource, before, byAddress)
			a.document.Resources = append(a.document.Resources, step.Resource)
			c := a.planOf(step.cluster)
			c.groups = append(c.groups, found[id])
		}
		step.Resource = found[id].Resource
		found[id].steps = append(found[id].steps, step)
	}
}

func newGroup(r *tf.Resource, before []string, byAddress map[string]*Step) *group {
	g := &group{Group: engine.Group{Resource: r}}
	for _, address := range before {
		step := byAddress[address]
		if step != nil && step.Resource.Mode == tf.Managed {
			g.Earlier = append(g.Earlier, step.last())
		}
		if step != nil && step.Resource.Release() != nil || step == nil && !strings.HasPrefix(address, "local.") {
			g.Servers = append(g.Servers, address)
		}
	}
	return g
}

// groupName is the cluster's own for objects that stand by themselves. A new name loses nothing, but lengthens one plan.
func groupName(cluster string, before, after, feeds []string) string {
	// Each object feeds itself.
	comesFirst := after != nil || len(feeds) > 1
	digest := expr.Digest(strings.Join(before, " ")+"\n"+strings.Join(after, " ")+"\n"+strings.Join(feeds, ","), 8)
	switch {
	case before != nil && comesFirst:
		return cluster + "_between_" + digest
	case before != nil:
		return cluster + "_after_" + digest
	case comesFirst:
		return cluster + "_before_" + digest
	}
	return cluster
}
