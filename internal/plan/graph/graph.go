// Package graph orders numbered nodes by what they wait for.
package graph

import "slices"

// Graph holds required edges, and preferred ones that give way where they would close a cycle.
type Graph struct {
	required, preferred [][]int
}

// New returns a graph of nodes 0 to size-1.
func New(size int) *Graph {
	return &Graph{required: make([][]int, size), preferred: make([][]int, size)}
}

// Add makes node wait for another. A node never waits for itself.
func (g *Graph) Add(node, waitsFor int, required bool) {
	switch {
	case node == waitsFor:
	case required:
		g.required[node] = append(g.required[node], waitsFor)
	default:
		g.preferred[node] = append(g.preferred[node], waitsFor)
	}
}

// Solution is a graph without cycles.
type Solution struct {
	// WaitsFor lists each node's edges, ascending.
	WaitsFor [][]int
	// Order lists every node after all that it waits for.
	Order []int
}

// Solve drops the preferred edges that lie on a cycle. If required edges form cycles, it returns those.
func (g *Graph) Solve() (Solution, [][]int) {
	all := make([][]int, len(g.required))
	for node := range all {
		all[node] = slices.Concat(g.required[node], g.preferred[node])
	}
	component, _ := components(all)
	for node := range all {
		edges := all[node][:len(g.required[node])]
		for _, target := range g.preferred[node] {
			if component[target] != component[node] {
				edges = append(edges, target)
			}
		}
		slices.Sort(edges)
		all[node] = slices.Compact(edges)
	}
	component, order := components(all)
	var cycles [][]int
	reported := map[int]bool{}
	for node, edges := range all {
		inside := func(target int) bool { return component[target] == component[node] }
		if slices.ContainsFunc(edges, inside) && !reported[component[node]] {
			reported[component[node]] = true
			cycles = append(cycles, cycleFrom(node, all, inside))
		}
	}
	return Solution{WaitsFor: all, Order: order}, cycles
}

// cycleFrom follows edges inside one component until it meets a node again.
func cycleFrom(node int, edges [][]int, inside func(int) bool) []int {
	var path []int
	step := map[int]int{}
	for {
		if first, seen := step[node]; seen {
			return path[first:]
		}
		step[node] = len(path)
		path = append(path, node)
		node = edges[node][slices.IndexFunc(edges[node], inside)]
	}
}

// components finds strongly connected components by Tarjan's method, which also yields targets first.
func components(edges [][]int) (component, order []int) {
	const unassigned = -1
	component = slices.Repeat([]int{unassigned}, len(edges))
	visited, low := make([]int, len(edges)), make([]int, len(edges))
	var stack []int
	clock := 0
	var visit func(node int)
	visit = func(node int) {
		clock++
		visited[node], low[node] = clock, clock
		base := len(stack)
		stack = append(stack, node)
		for _, target := range edges[node] {
			if visited[target] == 0 {
				visit(target)
			}
			if component[target] == unassigned {
				low[node] = min(low[node], low[target])
			}
		}
		if low[node] == visited[node] {
			for _, member := range stack[base:] {
				component[member] = node
			}
			order, stack = append(order, stack[base:]...), stack[:base]
		}
	}
	for node := range edges {
		if visited[node] == 0 {
			visit(node)
		}
	}
	return component, order
}
