package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

// row is one piece of work, and the ways to do it.
type row struct {
	name  string
	sides []side
	goals []goal
	// needs is a folder without which the row is skipped.
	needs string
	// cluster says that each run starts one.
	cluster bool
	// repeatsItself says that a side makes all its runs in one trial, as its set-up is slow.
	repeatsItself bool
	// slow rows run only when named, and with no warm-up.
	slow bool
}

func (r row) defaultRuns() int {
	if r.cluster || r.slow {
		return 3
	}
	return 5
}

// side is one way to do a row's work. It must check that the work was done.
type side struct {
	name string
	run  func(*trial)
}

// The sides that goals refer to.
const (
	ours          = "fluxstack"
	oursNoWait    = "fluxstack, wait: false"
	oursOnTen     = "fluxstack, 10 objects"
	idiomatic     = "cdktf with bindings"
	fileDocuments = "kubectl_file_documents"
	kubectlApply  = "kubectl apply --server-side"
)

func corpus(name string) string {
	return filepath.Join(usermodule.Checkout(), "..", "shared", "corpus", name)
}

func allRows() []row {
	rows := synthesisRows()
	for _, cli := range tfrun.CLIs {
		for _, r := range clusterRows(cli) {
			r.name += "/" + cli
			r.cluster = true
			rows = append(rows, r)
		}
	}
	return slices.Concat(rows, scaleRows(), widthRows())
}

func synthesisRows() []row {
	prometheus := corpus("kube-prometheus")
	return []row{{
		name:  "synth/flux",
		sides: []side{{ours, synthOurs(apps(10), true)}, {idiomatic, synthBaseline(apps(10), true)}},
		goals: []goal{faster(ours, idiomatic, 2.5), {metric: memory, of: idiomatic, over: ours, atLeast: 3}},
	}, {
		name: "synth/kube-prometheus", needs: prometheus,
		sides: []side{{ours, synthOurs(folder(prometheus), false)}, {idiomatic, synthBaseline(folder(prometheus), false)}},
		goals: []goal{faster(ours, idiomatic, 3)},
	}, {
		name: "synth/10000",
		sides: []side{
			{ours, synthOurs(apps(10_000), false)},
			{idiomatic, synthBaseline(apps(10_000), false)},
			{oursOnTen, synthOurs(apps(10), false)},
		},
		goals: []goal{
			faster(ours, idiomatic, 8),
			{metric: memory, of: ours, atMost: 300},
			{metric: seconds, of: ours, over: oursOnTen, atMost: 4},
		},
	}}
}

func clusterRows(cli string) []row {
	prometheus, thousand := folder(corpus("kube-prometheus")), apps(1000)
	applying := func(in input) []side {
		return []side{
			{ours, applyOurs(cli, in, way{})}, {oursNoWait, applyOurs(cli, in, way{noWait: true})},
			{fileDocuments, applyFileDocuments(cli, in)},
		}
	}
	return []row{{
		name: "apply/kube-prometheus", needs: corpus("kube-prometheus"),
		sides: applying(prometheus),
		goals: []goal{faster(ours, fileDocuments, 2), faster(oursNoWait, fileDocuments, 2)},
	}, {
		name:  "apply/1000",
		sides: append(applying(thousand), side{kubectlApply, applyKubectl(thousand)}),
		goals: []goal{
			faster(ours, fileDocuments, 2), faster(oursNoWait, fileDocuments, 2), faster(oursNoWait, kubectlApply, 1),
		},
	}, {
		name: "apply/registry-engines",
		sides: []side{
			{"engine kubectl", applyOurs(cli, thousand, way{engine: "kubectl"})},
			{"engine helm", applyOurs(cli, thousand, way{engine: "helm"})},
		},
	}, {
		name: "plan/1000", repeatsItself: true,
		sides: []side{{ours, planOurs(cli, thousand)}, {fileDocuments, planFileDocuments(cli, thousand)}},
		goals: []goal{faster(ours, fileDocuments, 2)},
	}, {
		name:  "scale/10000",
		sides: []side{{oursNoWait, lifeCycle(cli, apps(10_000))}},
	}}
}

func scaleRows() []row {
	growth := row{name: "scale/synth"}
	for _, count := range []int{10, 1000, 10_000, 100_000} {
		growth.sides = append(growth.sides, side{fmt.Sprint(count, " objects"), synthOurs(apps(count), false)})
	}
	// Linear growth: ten times the objects cost at most ten times as much.
	for _, m := range []metric{seconds, memory} {
		growth.goals = append(growth.goals, goal{metric: m, of: "100000 objects", over: "10000 objects", atMost: 10})
	}
	return []row{growth, {name: "scale/100-stacks", sides: []side{{ours, synthStacks(100, apps(100))}}}}
}
