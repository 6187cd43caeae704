package order

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// hooks puts the objects of each chart in Helm's order. That gives way to what an object cannot do without, such as a
// hook's namespace or ServiceAccount, so it closes no cycle. Preferences give way to it.
func (in *inference) hooks(places []*apply.Hook) {
	charts := map[string][]int{}
	for i, place := range places {
		if place != nil {
			charts[place.Chart] = append(charts[place.Chart], i)
		}
	}
	if len(charts) == 0 {
		return
	}
	in.Edges = slices.DeleteFunc(in.Edges, func(e Edge) bool {
		from, to := places[e.From], places[e.To]
		isAgainst := from != nil && to != nil && from.Chart == to.Chart && from.Step < to.Step
		return isAgainst && e.Strength == Preferred && !in.hookNeeds(places, e)
	})
	in.awaitWebhookHooks(places, charts)
	firm := newReach(len(in.objects))
	for _, e := range in.Edges {
		if e.Strength != Preferred || in.hookNeeds(places, e) {
			firm.add(e.From, e.To)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(charts)) {
		in.sequence(charts[name], places, firm)
	}
}

// hookNeeds is true of an edge from a hook to its rights, or the like. A hook that starts without them fails for good.
func (in *inference) hookNeeds(places []*apply.Hook, e Edge) bool {
	return places[e.From] != nil && places[e.From].IsHook && slices.Contains(in.prerequisites[e.From], e.To)
}

func (in *inference) sequence(chart []int, places []*apply.Hook, firm *reach) {
	slices.SortStableFunc(chart, func(a, b int) int { return places[a].Step - places[b].Step })
	for turn, i := range chart {
		if places[i].IsHook && in.objects[i].GroupKind == kube.Job {
			in.Awaited[i] = true
		}
		before, after := map[int]bool{}, map[int]bool{}
		firm.waitsFor.visit(i, before)
		firm.awaitedBy.visit(i, after)
		for _, earlier := range slices.Backward(chart[:turn]) {
			if places[earlier].Step == places[i].Step || before[earlier] || after[earlier] {
				continue
			}
			in.edge(i, earlier, Required)
			firm.add(i, earlier)
			firm.waitsFor.visit(earlier, before)
		}
	}
}

// awaitWebhookHooks makes what a chart's webhook guards wait for the hooks that follow the webhook's configuration.
// They give it its certificate, or wait until it answers.
func (in *inference) awaitWebhookHooks(places []*apply.Hook, charts map[string][]int) {
	for _, e := range slices.Clone(in.Edges) {
		kind, webhook, guarded := in.objects[e.To].GroupKind, places[e.To], places[e.From]
		if webhook == nil || kind != kube.MutatingWebhooks && kind != kube.ValidatingWebhooks {
			continue
		}
		if guarded != nil && guarded.Chart == webhook.Chart {
			continue
		}
		for _, i := range charts[webhook.Chart] {
			if places[i].Step > webhook.Step && places[i].IsHook && in.objects[i].RunsPods() {
				in.edge(e.From, i, Preferred)
			}
		}
	}
}

// reach is a graph that can be followed both ways.
type reach struct{ waitsFor, awaitedBy adjacency }

type adjacency [][]int

func newReach(size int) *reach { return &reach{make(adjacency, size), make(adjacency, size)} }

func (r *reach) add(from, to int) {
	r.waitsFor[from] = append(r.waitsFor[from], to)
	r.awaitedBy[to] = append(r.awaitedBy[to], from)
}

// visit adds to seen a node, and all that it leads to.
func (a adjacency) visit(node int, seen map[int]bool) {
	if seen[node] {
		return
	}
	seen[node] = true
	for _, next := range a[node] {
		a.visit(next, seen)
	}
}
