package stacks_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func build(path string) func(cdktf.App) error {
	return func(app cdktf.App) error {
		project, err := stacks.Load(path)
		if err == nil {
			_, err = project.Build(app)
		}
		return err
	}
}

// load loads text as the project file, in a folder of its own.
func load(t *testing.T, text string) (*stacks.Project, error) {
	t.Chdir(testkit.Dir(t, map[string]string{stacks.FileName: text}))
	return stacks.Load(stacks.FileName)
}

// The file is a stored format. A change of address in these snapshots breaks users' state.
func TestAVersionOneProjectStillSynthesizes(t *testing.T) {
	built := synthtest.App(t, build("testdata/v1/fluxstack.yaml"))
	testkit.Equal(t, len(built), 2)
	for _, stack := range built {
		stack.SnapshotTerraform()
	}
}

func TestOnEngineKubectlAVersionOneProjectNeedsOnlyRegistryProviders(t *testing.T) {
	built := synthtest.App(t, func(app cdktf.App) error {
		project, err := stacks.Load("testdata/v1/fluxstack.yaml")
		if err != nil {
			return err
		}
		for _, stack := range project.Stacks {
			stack.Cluster.Engine = cluster.Kubectl
			for name, config := range stack.Clusters {
				config.Engine = cluster.Kubectl
				stack.Clusters[name] = config
			}
		}
		_, err = project.Build(app)
		return err
	})
	testkit.Equal(t, len(built), 2)
	for _, stack := range built {
		stack.AssertAbsent(wire.Source)
		stack.SnapshotTerraform()
	}
}

func TestFilesSavedOnWindowsGiveTheSameStacks(t *testing.T) {
	synthesize := func(save func(string) string) map[string]string {
		dir := t.TempDir()
		testkit.OK(t, fs.WalkDir(os.DirFS("testdata/v1"), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				// A chart is copied byte for byte.
				text := testkit.Read(t, "testdata/v1/"+name)
				if !strings.HasPrefix(name, "charts/") {
					text = save(text)
				}
				testkit.Write(t, filepath.Join(dir, name), text)
			}
			return err
		}))
		views := map[string]string{}
		t.Run("in its folder", func(t *testing.T) {
			t.Chdir(dir)
			for name, stack := range synthtest.App(t, build(stacks.FileName)) {
				views[name] = stack.YAML()
			}
		})
		return views
	}
	want := synthesize(func(text string) string { return text })
	testkit.Equal(t, synthesize(func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }), want)
}

func TestVariablesTakeTheTypeOfTheirScalar(t *testing.T) {
	project, err := load(
		t,
		"stacks: {a: {manifests: {m: {vars: {count: 3, version: 1.10, flag: true, country: no, quoted: '3'}}}}}",
	)
	testkit.OK(t, err)
	testkit.Equal(t, project.Stacks["a"].Manifests["m"].Vars, map[string]manifestset.Var{
		"count": manifestset.Int(
			3,
		),
		"version": {Text: "1.10"},
		"flag":    {Text: "true", Type: manifestset.BoolType},
		"country": {Text: "no"},
		"quoted":  {Text: "3"},
	})
}

func TestKubernetesTypesAreReadInTheirOwnSpelling(t *testing.T) {
	project, err := load(
		t,
		"stacks: {a: {flux: {tolerations: [{tolerationSeconds: 5}]}, terraformRuns: {r: {tasks: [{resources: {limits: {cpu: 0.5}}}]}}}}",
	)
	testkit.OK(t, err)
	testkit.Equal(t, *project.Stacks["a"].Flux.Tolerations[0].TolerationSeconds, 5)
	testkit.Equal(t, project.Stacks["a"].TerraformRuns["r"].Tasks[0].Resources.Limits.Cpu().String(), "500m")
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "fluxstack.yaml:1: has no stacks",
		"stacks:\n  a:\n    terraformOperator:": "fluxstack.yaml:3: terraformOperator has nothing under it",
		"- a":                                   "must be a map of keys",
		"stacks:\n  a:\n    flux: {brnach: b}":  "fluxstack.yaml:3: unknown key brnach; did you mean branch?",
		"defaults:\n  cluster: prod\nstacks: {a: }":                                          "fluxstack.yaml:2: cluster must be a map of keys",
		"stacks:\n  a: {}\n  a: {}":                                                          "fluxstack.yaml:3: key a appears twice",
		"stacks: {a: {terraformRuns: {r: {tasks: [{resources: {limits: {cpu: {a: b}}}}]}}}}": "cpu must be a single value",
	} {
		_, err := load(t, text)
		testkit.Refused(t, err, want)
	}
}
