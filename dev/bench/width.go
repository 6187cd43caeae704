package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
)

// feature is something to synthesize, small and large, through the command line and the Go API.
type feature struct {
	name         string
	small, large int
	goOnly       bool
	// prepare writes count marked things. It returns stacks for the project file, and the arguments that
	// make testdata/program do the same.
	prepare func(t *trial, count int) (stacks, args []string)
}

var features = []feature{
	{name: "file", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("all.yaml", oneStream(count))
		return fromSource("all.yaml", ""), []string{"-source", "all.yaml"}
	}},
	{name: "folder", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.writeFileForEach(count)
		return fromSource("manifests/", ""), nil
	}},
	{name: "glob", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.writeFileForEach(count)
		return fromSource(`"manifests/**/*.yaml"`, ""), []string{"-source", "manifests/**/*.yaml"}
	}},
	{name: "json", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		list := map[string]any{"apiVersion": "v1", "kind": "List", "items": parse([]byte(oneStream(count)))}
		t.write("all.json", string(must(json.MarshalIndent(list, "", "  "))))
		return fromSource("all.json", ""), []string{"-source", "all.json"}
	}},
	{name: "inline", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("all.yaml", oneStream(count))
		return fromSource(fmt.Sprintf("{inline: %q}", oneStream(count)), ""), []string{"-inline", "all.yaml"}
	}},
	{name: "fs", small: 10, large: 10_000, goOnly: true, prepare: func(t *trial, count int) (stacks, args []string) {
		apps(count)(t)
		return nil, []string{"-fs", "manifests"}
	}},
	{name: "go-objects", small: 10, large: 10_000, goOnly: true,
		prepare: func(_ *trial, count int) (stacks, args []string) {
			return nil, []string{"-objects", strconv.Itoa(count)}
		}},
	// Smaller, since kustomize's own time grows with the square of the count.
	{name: "kustomization", small: 10, large: 1000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("manifests/all.yaml", oneStream(count))
		t.write("manifests/kustomization.yaml", "resources: [all.yaml]\ncommonAnnotations: {owner: platform}\n")
		return fromSource("manifests/", ""), nil
	}},
	{name: "url", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("served/all.yaml", oneStream(count))
		server := httptest.NewServer(http.FileServer(http.Dir(t.path("served"))))
		t.cleanups = append(t.cleanups, server.Close)
		return fromSource(strconv.Quote(server.URL+"/all.yaml"), ""), []string{"-source", server.URL + "/all.yaml"}
	}},
	{name: "variables", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		withVars := strings.NewReplacer("tier: web", "tier: ${tier}", "replicas: 2", "replicas: ${replicas}")
		t.write("manifests/all.yaml", withVars.Replace(oneStream(count)))
		return fromSource("manifests/", "vars: {tier: {variable: tier}, replicas: 2}"), []string{"-vars"}
	}},
	{name: "helm-engine", small: 10, large: 10_000, prepare: onEngine("helm")},
	{name: "kubernetes-engine", small: 10, large: 10_000, prepare: onEngine("kubernetes")},
	{name: "secret", small: 10, large: 1000, prepare: func(_ *trial, count int) (stacks, args []string) {
		var data strings.Builder
		for i := range count {
			fmt.Fprintf(&data, markFormat+": {variable: value_%[1]d}, ", i)
		}
		stack := fmt.Sprintf("%s, secrets: {many: {data: {%s}}}", anyCluster, &data)
		return []string{stack}, []string{"-keys", strconv.Itoa(count)}
	}},
	{name: "flux-clusters", small: 1, large: 200, prepare: func(_ *trial, count int) (stacks, args []string) {
		for i := range count {
			stacks = append(stacks, fmt.Sprintf("cluster: {context: bench-%d}, "+fluxFormat, i,
				fmt.Sprintf(markFormat, i)))
		}
		return stacks, []string{"-clusters", strconv.Itoa(count)}
	}},
}

func oneStream(count int) string { return stream(slices.Concat(generate(count)...)) }

func (t *trial) writeFileForEach(count int) {
	for i, group := range generate(count) {
		for j, document := range group {
			t.write(fmt.Sprintf("manifests/team-%d/%d.yaml", i, j), document)
		}
	}
}

func fromSource(source, settings string) []string {
	return []string{fmt.Sprintf("%s, manifests: {apps: {sources: [%s], %s}}", anyCluster, source, settings)}
}

func onEngine(engine string) func(*trial, int) (stacks, args []string) {
	return func(t *trial, count int) (stacks, args []string) {
		apps(count)(t)
		return fromSource("manifests/", "engine: "+engine), []string{"-engine", engine}
	}
}

// sized returns a side for each size.
func sized(name string, run func(t *trial, count int), sizes ...int) (sides []side) {
	for _, count := range sizes {
		sides = append(sides, side{fmt.Sprint(name, ", ", count), func(t *trial) { run(t, t.size(count)) }})
	}
	return sides
}

func (f feature) row() row {
	r := row{name: "width/" + f.name}
	if !f.goOnly {
		r.sides = sized("command line", func(t *trial, count int) {
			stacks, _ := f.prepare(t, count)
			t.describe(stacks...)
			t.measure("", t.fluxstack("synth"))
			t.expectMarks(count)
		}, f.small, f.large)
	}
	r.sides = append(r.sides, sized("Go API", func(t *trial, count int) {
		stacks, args := f.prepare(t, count)
		t.describe(stacks...)
		t.measure("", t.program(args...))
		t.expectMarks(count)
	}, f.small, f.large)...)
	return r
}

func widthRows() (rows []row) {
	for _, f := range slices.Concat(features, platformFeatures) {
		rows = append(rows, f.row())
	}
	return append(rows,
		row{name: "width/list", sides: sized("command line", printing("list"), 10, 10_000)},
		row{name: "width/graph", sides: sized("command line", printing("graph"), 10, 10_000)},
		row{name: "width/snapshot", sides: sized("Go API", snapshot, 10, 10_000)},
		row{name: "width/go-run-warm", sides: []side{{"go run .", goRunWarm}}},
		row{name: "width/go-run-cold", sides: []side{{"go run .", goRunCold}}, slow: true},
	)
}

func printing(command string) func(*trial, int) {
	return func(t *trial, count int) {
		apps(count)(t)
		t.describe(anyCluster + ", " + allObjects)
		t.measure("", t.fluxstack(command))
		named := bytes.Count(must(os.ReadFile(t.path("output"))), []byte("/app-"))
		expect(named >= count, "%s names %d of the %d objects", command, named, count)
	}
}

func snapshot(t *trial, count int) {
	apps(count)(t)
	t.prepare(t.programTest("-update"))
	marks := countMarks(readTree(t.path("testdata"))...)
	expect(marks == count, "the snapshot holds %d of the %d objects", marks, count)
	t.measure("", t.programTest())
}

// writeStarter writes the project that init --go starts.
func (t *trial) writeStarter() {
	check(usermodule.Write(t.dir, os.DirFS(filepath.Join(usermodule.Checkout(), "internal", "cli", "starter"))))
}

func goRunWarm(t *trial) {
	t.writeStarter()
	t.prepare(t.command("go", "run", "."))
	t.measure("nothing changed", t.command("go", "run", "."))
	program := string(must(os.ReadFile(t.path("main.go"))))
	t.write("main.go", strings.Replace(program, "acme/fleet", "acme/"+fmt.Sprintf(markFormat, 0), 1))
	t.measure("after an edit", t.command("go", "run", "."))
	t.expectMarks(2)
}

func goRunCold(t *trial) {
	t.writeStarter()
	command := t.command("go", "run", ".")
	command.Env = append(command.Env, "GOCACHE="+t.path("build-cache"))
	t.measure("empty build cache", command)
	expect(len(t.stackDirs()) > 0, "no stack was written")
}
