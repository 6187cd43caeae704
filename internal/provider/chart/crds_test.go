package chart_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/chart"
)

func crd(name string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: " + name + "}\n"
}

func chartYAML(name, version string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
}

// folder writes the chart app.
func folder(t *testing.T, files map[string]string) chart.Source {
	all := map[string]string{"Chart.yaml": chartYAML("app", "1.0.0")}
	maps.Copy(all, files)
	return chart.Source{Chart: testkit.Dir(t, all)}
}

// expect checks the names of the CRDs, in any order.
func expect(t *testing.T, source chart.Source, want string, values ...string) []kube.Map {
	t.Helper()
	objects, err := chart.CRDs(t.Context(), source, values)
	testkit.OK(t, err)
	var names []string
	for _, object := range objects {
		names = append(names, object.String("metadata", "name"))
	}
	slices.Sort(names)
	testkit.Equal(t, strings.Join(names, " "), want)
	return objects
}

func expectRefused(t *testing.T, source chart.Source, fragments ...string) {
	t.Helper()
	_, err := chart.CRDs(t.Context(), source, nil)
	testkit.Refused(t, err, fragments...)
	if strings.Contains(fmt.Sprint(err), password) {
		t.Errorf("the password is in: %v", err)
	}
}

func TestAChartWithoutTheFolderHasNoCRDs(t *testing.T) {
	expect(t, folder(t, map[string]string{"templates/crd.yaml": crd("templated")}), "")
}

func TestFilesAreReadAsHelmReadsThem(t *testing.T) {
	saved := "\ufeff# Generated.\n---\n" + crd("a") + "spec: {max: 9007199254740993, ratio: 0.5, text: '${a} {{ b }}'}\n" +
		"--- # Next.\n# Nothing.\n---\n" + crd("b") + "spec: {}\nspec: {}\n---\n"
	objects := expect(t, folder(t, map[string]string{
		".helmignore":         "ignored.yaml\n",
		"crds/a.yaml":         strings.ReplaceAll(saved, "\n", "\r\n"),
		"crds/deep/list.json": `{"kind": "List", "items": [{"apiVersion": "a/v1", "kind": "A", "metadata": {"name": "c"}}]}`,
		"crds/empty.yml":      "",
		"crds/ignored.yaml":   crd("ignored"),
		"crds/README.md":      "Not: a: manifest",
		"crds/second-a.yaml":  crd("a"),
	}), "a b c")
	testkit.Equal(t, objects[0].Map("spec"), kube.Map{"max": int64(9007199254740993), "ratio": 0.5, "text": "${a} {{ b }}"})
}

func TestValuesChooseTheSubcharts(t *testing.T) {
	files := map[string]string{
		"Chart.yaml": chartYAML("app", "1.0.0") + `dependencies:
- {name: db, version: 1.0.0, condition: db.enabled}
- {name: queue, version: 1.0.0, tags: [extras], condition: queue.enabled}
- {name: cache, version: 1.0.0, alias: hot, condition: hot.enabled}
- {name: cache, version: 1.0.0, alias: cold, condition: cold.enabled}
`,
		"values.yaml":                           "{db: {enabled: true}, tags: {extras: false}}",
		"crds/app.yaml":                         crd("app"),
		"charts/cache/values.yaml":              "enabled: false",
		"charts/db/charts/backup/Chart.yaml":    chartYAML("backup", "1.0.0"),
		"charts/db/charts/backup/crds/crd.yaml": crd("backup"),
	}
	for _, name := range []string{"db", "queue", "cache", "unlisted"} {
		files["charts/"+name+"/Chart.yaml"] = chartYAML(name, "1.0.0")
		files["charts/"+name+"/crds/crd.yaml"] = crd(name)
	}
	files["charts/db/Chart.yaml"] += "dependencies: [{name: backup, version: 1.0.0, condition: backups}]"
	source := folder(t, files)

	expect(t, source, "app backup db unlisted", "", "# chart 0123")
	expect(t, source, "app unlisted", "db: {enabled: false}", "db: {size: 1}")
	expect(t, source, "app db unlisted", "db: {enabled: false}", "db: {enabled: true, backups: false}")
	expect(t, source, "app backup db queue unlisted", "tags: {extras: true}")
	expect(t, source, "app backup db unlisted", "{tags: {extras: true}, queue: {enabled: false}}")
	expect(t, source, "app backup db unlisted", "cache: {enabled: true}")
	expect(t, source, "app backup cache db unlisted", "cold: {enabled: true}")
	expect(t, source, "app backup cache db unlisted", "{hot: {enabled: true}, cold: {enabled: true}}")
}

func TestABadFileIsNamed(t *testing.T) {
	for text, message := range map[string]string{"a: b\n\tc: d": "line 2", "kind: A": "lacks apiVersion", "- a": "array"} {
		expectRefused(t, folder(t, map[string]string{"crds/bad.yaml": text}), "app/crds/bad.yaml: ", message)
	}
}

func TestBadValuesAreNotQuoted(t *testing.T) {
	source := folder(t, nil)
	_, err := chart.CRDs(t.Context(), source, []string{"a: 1", "token: *" + password})
	testkit.Equal(t, fmt.Sprint(err), "chart "+source.Chart+": document 2 of its values is not a YAML map")
}
