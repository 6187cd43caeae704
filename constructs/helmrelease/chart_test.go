package helmrelease_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func chartYAML(name string) string { return "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n" }

func TestAChartFolderWithNoEndIsRefused(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"loop/Chart.yaml": chartYAML("a"), "fan/Chart.yaml": chartYAML("a"), "large/Chart.yaml": chartYAML("a"), "large/dump": "",
	})
	for _, link := range []string{"a", "b"} {
		testkit.OK(t, os.Symlink(".", dir+"/loop/"+link))
		for level := range 20 {
			testkit.OK(t, os.MkdirAll(fmt.Sprint(dir, "/fan/", level), 0o755))
			if level > 0 {
				testkit.OK(t, os.Symlink(fmt.Sprint("../", level), fmt.Sprint(dir, "/fan/", level-1, "/", link)))
			}
		}
	}
	testkit.OK(t, os.Truncate(dir+"/large/dump", 128<<20))
	construct.Refuses(t, map[string]helmrelease.Config{
		"loop/a leads back to a folder that holds it": {Chart: dir + "/loop"},
		"fan is past the limit":                       {Chart: dir + "/fan"},
		"large is past the limit":                     {Chart: dir + "/large"},
	})
	testkit.Write(t, dir+"/loop/.helmignore", "a\nb")
	construct.Synth(t, helmrelease.Config{Chart: dir + "/loop"})
}

func packaged(t *testing.T, name string) string {
	var archive strings.Builder
	compressed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(compressed)
	testkit.OK(t, entries.AddFS(fstest.MapFS{name + "/Chart.yaml": {Data: []byte(chartYAML(name))}}))
	testkit.OK(t, entries.Close())
	testkit.OK(t, compressed.Close())
	return archive.String()
}

func TestADependencyThatIsNotBuiltIsNamed(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"Chart.yaml": chartYAML("umbrella") +
			"dependencies: [{name: common, repository: 'file://../common'}, {name: db, alias: store, repository: 'https://example.invalid'}]",
	})
	fault := func(update bool) error {
		overrides := map[string]map[string]any{"helm_release": {"dependency_update": update}}
		return synthtest.Error(construct.Fill(helmrelease.Config{Chart: dir, Overrides: overrides}))
	}
	testkit.Refused(t, fault(true), "Chart.yaml: the dependency common is not in charts/; run `helm dependency build "+dir)
	testkit.Write(t, dir+"/charts/renamed.tgz", packaged(t, "common"))
	testkit.OK(t, fault(true))
	testkit.Refused(t, fault(false), "the dependency db is not in charts/")
	testkit.Write(t, dir+"/charts/vendored/Chart.yaml", chartYAML("db"))
	testkit.OK(t, fault(false))
}

func TestAValuesFileWhoseMergeIsAmbiguousIsRefused(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"values.yaml": "base: &base {replicas: 1}\nweb:\n  replicas: 3\n  <<: *base"})
	config := published
	config.ValuesFiles = []string{dir + "/values.yaml"}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "values.yaml:4: << sets replicas")
}

func TestAChartYAMLThatHelmCannotReadIsRefused(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"tab/Chart.yaml": chartYAML("a") + "dependencies:\n\t- name: b", "empty/Chart.yaml": "",
	})
	construct.Refuses(t, map[string]helmrelease.Config{
		"Chart.yaml:5: is indented with a tab": {Chart: dir + "/tab"},
		"Chart.yaml: has no name":              {Chart: dir + "/empty"},
	})
}
