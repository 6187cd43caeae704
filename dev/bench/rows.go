package main

import (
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
	idiomatic     = "cdktf with bindings"
	fileDocuments = "kubectl_file_documents"
	kubectlApply  = "kubectl apply --server-side"
	kubectlDiff   = "kubectl diff --server-side"
	emptyStack    = "cdktf with one empty stack"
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
	return slices.Concat(rows, widthRows())
}

func synthesisRows() []row {
	prometheus := corpus("kube-prometheus")
	return []row{{
		name:  "synth/example",
		sides: []side{{ours, synthExample}, {emptyStack, synthEmpty}},
		goals: []goal{{metric: seconds, of: ours, over: emptyStack, atMost: 1.15}},
	}, {
		name:  "synth/flux",
		sides: []side{{ours, synthOurs(apps(10), true)}, {idiomatic, synthBaseline(apps(10), true)}},
	}, {
		name: "synth/kube-prometheus", needs: prometheus,
		sides: []side{{ours, synthOurs(folder(prometheus), false)}, {idiomatic, synthBaseline(folder(prometheus), false)}},
	}, {
		name:  "synth/10000",
		sides: []side{{ours, synthOurs(apps(10_000), false)}, {idiomatic, synthBaseline(apps(10_000), false)}},
		goals: []goal{faster(ours, idiomatic, 8), {metric: memory, of: ours, atMost: 300}},
	}}
}

func clusterRows(cli string) []row {
	prometheus, thousand := folder(corpus("kube-prometheus")), apps(1000)
	// The recipe is much slower on Terraform, which writes local state after each resource.
	byCLI := func(terraform, tofu float64) float64 {
		return map[string]float64{"terraform": terraform, "tofu": tofu}[cli]
	}
	return []row{{
		name: "apply/kube-prometheus", needs: corpus("kube-prometheus"),
		sides: []side{{ours, applyOurs(cli, prometheus)}, {fileDocuments, applyFileDocuments(cli, prometheus)}},
		goals: []goal{faster(ours, fileDocuments, byCLI(15, 4))},
	}, {
		name: "apply/1000",
		sides: []side{
			{ours, applyOurs(cli, thousand)}, {fileDocuments, applyFileDocuments(cli, thousand)},
			{kubectlApply, applyKubectl(thousand)},
		},
		goals: []goal{faster(ours, fileDocuments, byCLI(20, 10)), faster(ours, kubectlApply, 1)},
	}, {
		name:  "apply/distant",
		sides: []side{{ours, distant(applyOurs(cli, thousand))}, {fileDocuments, distant(applyFileDocuments(cli, thousand))}},
		goals: []goal{faster(ours, fileDocuments, 10)},
	}, {
		name: "plan/1000", repeatsItself: true,
		sides: []side{
			{ours, planOurs(cli, thousand)}, {fileDocuments, planFileDocuments(cli, thousand)},
			{kubectlDiff, diffKubectl(thousand)},
		},
		goals: []goal{faster(ours, fileDocuments, 10), faster(ours, kubectlDiff, 4)},
	}, {
		name: "scale/10000",
		sides: []side{
			{"1000", lifeCycle(cli, thousand, "native")}, {"10000", lifeCycle(cli, apps(10_000), "native")},
			{"10000 on engine helm", lifeCycle(cli, apps(10_000), "helm")},
		},
		goals: []goal{
			{metric: seconds, of: "10000, apply", over: "1000, apply", atMost: 11},
			{metric: memory, of: "10000, apply", atMost: 1000},
			faster("10000, update one object", "10000 on engine helm, update one object", 5),
		},
	}}
}
