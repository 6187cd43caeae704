package plan

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Objects of engine native share a resource when the same outside things come before them, and the same come after.
// Outside things are the stack's other resources, the user's own, and the gates that those or another cluster wait for.
// Along every edge the first set can only grow and the second only shrink, so groups cannot form a cycle.

// group is the objects of one fluxstack_objects resource, in order.
type group struct {
	resource *tf.Resource
	cluster  *Cluster
	steps    []*Step
	// earlier lists the resources of the stack that come before it, at any distance.
	earlier []*tf.Resource
	// servers lists the addresses of the releases among them, and of the user's own resources that come before it.
	servers []string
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
		if isWantedGate || step.Resource != nil && !step.isNative() {
			outside[step.index] = true
		}
		for _, first := range step.WaitsFor {
			if first.cluster != step.cluster && !first.isNative() {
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
		if step.isNative() {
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

// group gives each object of engine native its resource.
func (a *assembler) group(ordered []*Step) (groups []*group) {
	if !slices.ContainsFunc(ordered, (*Step).isNative) {
		return nil
	}
	type identity struct {
		cluster              *Cluster
		before, after, feeds string
	}
	names := &markers{bits: map[string]int{}}
	around, found := surround(ordered, names), map[identity]*group{}
	resources := map[string]*tf.Resource{}
	for _, r := range a.document.Resources {
		resources[r.Address()] = r
	}
	lasts := map[*tf.Resource]*tf.Resource{}
	for _, step := range ordered {
		if step.guards != nil {
			lasts[step.Resource] = step.last()
		}
	}
	for _, step := range ordered {
		if !step.isNative() {
			continue
		}
		own := &around[step.index]
		id := identity{step.cluster, string(own.before.Bytes()), string(own.after.Bytes()), string(own.feeds.Bytes())}
		if found[id] == nil {
			before := names.list(&own.before)
			name := groupName(step.cluster.Name, before, names.list(&own.after), names.list(&own.feeds))
			g := &group{cluster: step.cluster, resource: &tf.Resource{Name: name, Block: &tf.Objects{Name: name}}}
			for _, address := range before {
				r := resources[address]
				if r != nil && r.Mode == tf.Managed {
					g.earlier = append(g.earlier, cmp.Or(lasts[r], r))
				}
				if r != nil && isRelease(r) || r == nil && !strings.HasPrefix(address, "local.") {
					g.servers = append(g.servers, address)
				}
			}
			found[id], groups = g, append(groups, g)
			a.document.Resources = append(a.document.Resources, g.resource)
		}
		step.Resource = found[id].resource
		found[id].steps = append(found[id].steps, step)
	}
	return groups
}

// groupName is the cluster's own for objects that stand by themselves. A new name loses nothing, but lengthens one plan.
func groupName(cluster string, before, after, feeds []string) string {
	// Each object feeds itself.
	comesFirst := after != nil || len(feeds) > 1
	digest := expr.Digest(strings.Join([]string{strings.Join(before, " "), strings.Join(after, " "), strings.Join(feeds, ",")}, "\n"), 8)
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
			if seen[first] || first.Resource == g.resource {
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
