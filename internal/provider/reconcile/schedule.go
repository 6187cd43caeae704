package reconcile

import (
	"errors"
	"sync"

	"github.com/fluxstack/fluxstack/internal/plan/graph"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// errHeldBack is the outcome for an object that waits for one that failed.
var errHeldBack = errors.New("held back")

// order is a set of objects, and the gates between them. The first nodes are the objects.
type order struct {
	keys     []string
	waitsFor [][]int
}

// orderOf ignores edges that lead out of the set. Reversed, it is the order of deletion.
func orderOf(keys []string, edgesOf func(key string) wire.Edges, reversed bool) order {
	nodes := make(map[string]int, len(keys))
	for i, key := range keys {
		nodes[key] = i
	}
	for _, key := range keys {
		for _, gate := range edgesOf(key).Gates {
			if _, seen := nodes[gate]; !seen {
				nodes[gate] = len(nodes)
			}
		}
	}
	g := graph.New(len(nodes))
	// No edge is required: records from different applies may contradict each other.
	link := func(later, earlier int) {
		if reversed {
			later, earlier = earlier, later
		}
		g.Add(later, earlier, false)
	}
	for i, key := range keys {
		edges := edgesOf(key)
		for _, name := range edges.After {
			if first, inSet := nodes[name]; inSet {
				link(i, first)
			}
		}
		for _, gate := range edges.Gates {
			link(nodes[gate], i)
		}
	}
	solution, _ := g.Solve()
	return order{keys: keys, waitsFor: solution.WaitsFor}
}

// run does the work for each object as soon as all that it waits for has succeeded, and returns each outcome.
func (o order) run(work func(index int) error) []error {
	outcomes := make([]error, len(o.waitsFor))
	ended := make([]chan struct{}, len(o.waitsFor))
	for node := range ended {
		ended[node] = make(chan struct{})
	}
	var all sync.WaitGroup
	for node, firsts := range o.waitsFor {
		all.Go(func() {
			defer close(ended[node])
			for _, first := range firsts {
				<-ended[first]
				if outcomes[first] != nil {
					outcomes[node] = errHeldBack
					return
				}
			}
			if node < len(o.keys) {
				outcomes[node] = work(node)
			}
		})
	}
	all.Wait()
	return outcomes[:len(o.keys)]
}

// reach marks the objects that those of from wait for, at any depth, and these themselves.
func (o order) reach(from func(index int) bool) []bool {
	reached := make([]bool, len(o.waitsFor))
	var visit func(node int)
	visit = func(node int) {
		if reached[node] {
			return
		}
		reached[node] = true
		for _, first := range o.waitsFor[node] {
			visit(first)
		}
	}
	for node := range o.keys {
		if from(node) {
			visit(node)
		}
	}
	return reached[:len(o.keys)]
}

// each does the work for every index, as many at once as the client has slots.
func each(count int, work func(index int)) {
	indexes := make(chan int)
	var workers sync.WaitGroup
	for range min(count, api.Parallelism) {
		workers.Go(func() {
			for i := range indexes {
				work(i)
			}
		})
	}
	for i := range count {
		indexes <- i
	}
	close(indexes)
	workers.Wait()
}
