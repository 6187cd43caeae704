package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
)

const (
	anyCluster = "cluster: {context: bench}"
	allObjects = "manifests: {apps: {sources: [manifests/]}}"
	// The baseline has the same repository.
	fluxFormat = "flux: {url: 'git@gitlab.com:acme/fleet.git', path: clusters/%s}"
)

// describe writes a project file. Each stack is the inside of a YAML flow map, and is named s0, s1 and so on.
func (t *trial) describe(stacks ...string) {
	var text strings.Builder
	fmt.Fprintf(&text, "defaults: %s\nstacks:\n", cmp.Or(t.defaults, "{}"))
	for i, stack := range stacks {
		fmt.Fprintf(&text, "  s%d: {%s}\n", i, stack)
	}
	t.write("fluxstack.yaml", text.String())
}

func (t *trial) stackDirs() []string { return must(filepath.Glob(t.path("cdktf.out/stacks/*"))) }

func (t *trial) expectMarks(want int) {
	got := 0
	for _, dir := range t.stackDirs() {
		got += countMarks(readTree(dir)...)
	}
	expect(got == want, "the output holds %d of the %d objects", got, want)
}

// expectSynthesized checks the only stack. Unmarked objects are counted by their resources.
func (t *trial) expectSynthesized(marks int, withFlux bool) {
	t.expectMarks(marks)
	if marks > 0 && !withFlux {
		return
	}
	var document struct {
		Resource map[string]map[string]struct{}
	}
	check(json.Unmarshal(must(os.ReadFile(t.path("cdktf.out/stacks/s0/cdk.tf.json"))), &document))
	got := len(document.Resource["kubectl_manifest"]) + len(document.Resource["kubernetes_secret_v1"])
	want := len(t.objects())
	got += t.nativeObjects()
	if withFlux {
		// The key's Secret, the GitRepository and the Kustomization.
		want += 3
		expect(len(document.Resource["helm_release"]) > 0 && len(document.Resource["gitlab_deploy_key"]) == 1,
			"Flux or its key is missing")
	}
	expect(got >= want, "the output holds %d of the %d objects", got, want)
}

// nativeObjects counts the objects in the file for our provider, which the baseline lacks.
func (t *trial) nativeObjects() (count int) {
	for _, path := range must(filepath.Glob(t.path("cdktf.out/stacks/s0/fluxstack/*.objects.json"))) {
		var file struct{ Groups map[string][]struct{} }
		check(json.Unmarshal(must(os.ReadFile(path)), &file))
		for _, group := range file.Groups {
			count += len(group)
		}
	}
	return count
}

func synthOurs(in input, withFlux bool) func(*trial) {
	return func(t *trial) {
		marks := in(t)
		stack := anyCluster + ", " + allObjects
		if withFlux {
			stack += ", " + fmt.Sprintf(fluxFormat, "bench")
		}
		t.describe(stack)
		t.measure("", t.fluxstack("synth"))
		t.expectSynthesized(marks, withFlux)
	}
}

func synthBaseline(in input, withFlux bool) func(*trial) {
	return func(t *trial) {
		marks := in(t)
		t.measure("", t.baseline(fmt.Sprint("-flux=", withFlux)))
		t.expectSynthesized(marks, withFlux)
	}
}

// synthExample synthesizes the project at the root of the checkout.
func synthExample(t *trial) {
	folder(filepath.Join(usermodule.Checkout(), "manifests"))(t)
	t.write("fluxstack.yaml", string(must(os.ReadFile(filepath.Join(usermodule.Checkout(), "fluxstack.yaml")))))
	t.measure("", t.fluxstack("synth"))
	expect(len(t.stackDirs()) == 2, "the example's two stacks were not written")
}
