package graph_test

import (
	"slices"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
)

func TestEveryRequiredEdgeHoldsHoweverEdgesAreAdded(t *testing.T) {
	type edge struct {
		from, to int
		required bool
	}
	const size = 12
	random := testkit.Random()
	for range 500 {
		rank := random.Perm(size)
		edges := make([]edge, 25)
		for i := range edges {
			from, to := random.IntN(size), random.IntN(size)
			edges[i] = edge{from, to, rank[from] > rank[to] && random.IntN(3) > 0}
		}
		solve := func() graph.Solution {
			random.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
			g := graph.New(size)
			for _, e := range edges {
				g.Add(e.from, e.to, e.required)
			}
			solution, cycles := g.Solve()
			testkit.Equal(t, cycles, nil)
			return solution
		}
		solution := solve()
		testkit.Equal(t, solve(), solution)
		testkit.Equal(t, len(solution.Order), size)
		for _, e := range edges {
			kept := slices.Contains(solution.WaitsFor[e.from], e.to)
			if e.required && !kept || kept && slices.Index(solution.Order, e.from) < slices.Index(solution.Order, e.to) {
				t.Fatalf("%v does not hold in %v", e, solution)
			}
		}
	}
}

func TestARequiredCycleIsReportedAndAPreferredEdgeOffItIsKept(t *testing.T) {
	g := graph.New(4)
	g.Add(0, 1, false)
	g.Add(1, 2, true)
	g.Add(2, 3, true)
	g.Add(3, 1, true)
	solution, cycles := g.Solve()
	testkit.Equal(t, cycles, [][]int{{1, 2, 3}})
	testkit.Equal(t, solution.WaitsFor[0], []int{1})
}
