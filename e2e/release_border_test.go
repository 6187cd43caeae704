//go:build cluster

package e2e

import (
	"fmt"
	"testing"
)

func TestObjectsKeepTheirUIDsBetweenAChartAndASet(t *testing.T) {
	onEither(t, func(p *project) {
		stays, moves := configMapYAML("stays", "1"), inOneFile(configMapYAML("moves", "1"), gearCRD("size"))
		use := func(inChart, inSet string) {
			p.chartOf("chart", "1.0.0", stays, inChart)
			p.write("app.yaml", inOneFile(configMapYAML("plain", "1"), inSet))
			p.synth("releases: {app: {chart: chart}}\nmanifests: {app: {sources: [app.yaml]}}")
		}
		use(moves, configMapYAML("dropped", "1"))
		p.converge()
		p.kubectlApply(gearYAML("size: s"))
		same := p.watch("configmap moves", "gear first")

		use(moves, inOneFile(moves, configMapYAML("dropped", "1")))
		p.planFails("which is also declared outside it")
		use("", inOneFile(moves, configMapYAML("dropped", "1")))
		p.converge()
		same()
		p.expectField("configmap moves", "<nil>", "metadata", "annotations", "meta.helm.sh/release-name")

		use(moves, "")
		p.converge()
		same()
		p.expectField("configmap moves", "<nil>", "metadata", "annotations", "fluxstack/stack")
		p.expectGone("configmap dropped")

		// The release goes, and its objects come back to the set.
		p.declare("", configMapYAML("plain", "1"), moves)
		p.converge()
		same()
		p.expectGone("configmap stays", "secret sh.helm.release.v1.app.v3")
	})
}

func TestObjectsKeepTheirUIDsBetweenReleases(t *testing.T) {
	p := newProject(t, "terraform")
	moves, own := configMapYAML("moves", "1"), configMapYAML("{{ .Release.Name }}", "1")
	p.chartOf("first", "1.0.0", own, moves, configMapYAML("dropped", "1"))
	p.chartOf("second", "1.0.0", own)
	p.synth("releases:\n  first: {chart: first}\n  second: {chart: second, dependsOn: [releases.first]}")
	p.converge()
	same := p.watch("configmap moves")

	p.chartOf("first", "1.0.0", own)
	p.chartOf("second", "1.0.0", own, moves, rejectedYAML)
	p.resynth()
	p.applyFails("Invalid value")
	p.chartOf("second", "1.0.0", own, moves)
	p.write("second/crds/gears.yaml", gearCRD("size"))
	p.resynth()
	p.converge()
	same()
	p.expectGone("configmap dropped")
	p.expectField("configmap first", "<nil>", "metadata", "annotations", "helm.sh/resource-policy")

	// An atomic release would delete what it had taken, were it to fail.
	p.write("second/crds/gears.yaml", gearCRD("size", "colour"))
	p.synth("releases:\n  first: {chart: first}\n  renamed: {chart: second, atomic: true}")
	p.applyFails("invalid ownership metadata")
	p.synth("releases:\n  first: {chart: first}\n  renamed: {chart: second}")
	p.converge()
	same()
	p.kubectlApply(gearYAML("colour: red"))
	p.expectGone("configmap second")
	p.destroy()
	p.expectGone("configmap moves", "configmap first", "configmap renamed")
}

func TestAReleaseMovesBetweenStacksInEitherOrder(t *testing.T) {
	p := newProject(t, "tofu")
	p.chartOf("chart", "1.0.0", configMapYAML("app", "1"))
	place := func(holder string, order ...string) {
		project := fmt.Sprintf("defaults:\n  cluster: {kubeconfig: %q, context: %s}\nstacks:\n", p.cluster.Kubeconfig,
			p.cluster.Context)
		for _, stack := range []string{"one", "two"} {
			project += fmt.Sprintf("  %s:\n    secrets: {%[1]s: {data: {a: b}}}\n", stack)
			if stack == holder {
				project += "    releases: {app: {chart: chart}}\n"
			}
		}
		p.write("fluxstack.yaml", project)
		p.fluxstack("synth")
		for _, stack := range order {
			p.use(stack)
			p.converge()
		}
	}
	place("one", "one")
	same := p.watch("configmap app", "secret sh.helm.release.v1.app.v1")
	place("two", "one", "two")
	same()
	place("one", "one", "two")
	same()
	p.destroy()
	same()
	p.use("one")
	p.destroy()
	p.expectGone("configmap app")
}

func TestASetOfEngineHelmBecomesAReleaseByTheStepsThatItsRefusalGives(t *testing.T) {
	p := newProject(t, "terraform")
	p.chartOf("chart", "1.0.0", configMapYAML("app", "1"))
	p.declare("engine: helm,", configMapYAML("app", "1"))
	p.apply()
	same := p.watch("configmap app")
	p.synth("releases: {app: {chart: chart}}")
	p.planFails("deletes ConfigMap default/app from a set of engine helm", "handOver: true")
	p.declare("engine: helm, handOver: true,", configMapYAML("app", "1"))
	p.apply()
	p.synth("releases: {app: {chart: chart, adopt: true}}")
	p.converge()
	same()
}

func TestAFailedFirstInstallIsRemovedAndOthersObjectsAreLeftAlone(t *testing.T) {
	p := newProject(t, "terraform")
	p.kubectlApply(gearCRD("size", "colour"))
	use := func(templates ...string) {
		p.chartOf("chart", "1.0.0", templates...)
		p.write("chart/crds/gears.yaml", gearCRD("size"))
		p.synth("releases: {app: {chart: chart}}")
	}
	use(configMapYAML("app", "1"), rejectedYAML)
	p.applyFails("Invalid value")
	p.get("configmap app")
	p.declare("rules: [{match: {name: kept}, keep: true}],", configMapYAML("kept", "1"))
	p.converge()
	p.expectGone("configmap app", "secret sh.helm.release.v1.app.v1")

	// The kept object is offered to the release, which does not want it. The chart's CRD is an older copy.
	use(configMapYAML("app", "1"))
	p.converge()
	p.expectField("configmap kept", "<nil>", "metadata", "annotations")
	use(configMapYAML("app", "2"))
	p.converge()
	p.kubectlApply(gearYAML("colour: red"))
}

func TestAdoptTakesNoReleaseInAnotherCluster(t *testing.T) {
	p := newProject(t, "terraform")
	p.chartOf("chart", "1.0.0", configMapYAML("app", "{{ .Values.word }}"))
	const stack = "releases: {app: {chart: chart, adopt: true, values: {word: ours}}}"
	p.synth(stack)
	p.apply()
	p.cluster = emptyCluster(t)
	p.helm("install", "app", "chart", "--set", "word=theirs")
	p.synth(stack)
	p.applyFailsWith("this is not the cluster", "Helm release default/app")
	p.expectField("configmap app", "theirs", "data", "value")
}
