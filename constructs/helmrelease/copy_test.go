package helmrelease_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// copied returns the files of a local chart as they reach the stack's folder.
func copied(t *testing.T, files map[string]string) map[string]string {
	files["Chart.yaml"] = chartYAML("a")
	dir := t.TempDir()
	construct.SynthOn(t, cluster.Kubectl, helmrelease.Config{Chart: testkit.Dir(t, files)}).Write(dir)
	charts, err := filepath.Glob(filepath.Join(dir, "fluxstack", "charts", "*"))
	testkit.OK(t, err)
	found := map[string]string{}
	testkit.OK(t, fs.WalkDir(os.DirFS(charts[0]), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "Chart.yaml" && name != ".helmignore" {
			found[name] = testkit.Read(t, filepath.Join(charts[0], name))
		}
		return err
	}))
	return found
}

func TestHelmignoreLeavesFilesOutOfTheCopy(t *testing.T) {
	for rules, want := range map[string]string{
		"# a\r\n*.md\r\n":  "a b/a",
		"/a\nb/":           "b.md",
		"a/\nb/*.md":       "a b.md b/a",
		"**.md\n !a":       "a b/a",
		"*.md\n!something": "a b.md b/a b/c.md",
	} {
		found := copied(t, map[string]string{".helmignore": rules, "a": "", "b.md": "", "b/a": "", "b/c.md": ""})
		testkit.Equal(t, strings.Join(slices.Sorted(maps.Keys(found)), " "), want)
	}
	broken := testkit.Dir(t, map[string]string{"Chart.yaml": chartYAML("a"), ".helmignore": "["})
	construct.Refuses(t, map[string]helmrelease.Config{".helmignore: syntax error in pattern": {Chart: broken}})
}

func TestStateAndHistoryAreNeverCopiedWithAChart(t *testing.T) {
	found := copied(t, map[string]string{
		".helmignore": "!a", "a": "kept",
		"a.tfstate": "", "a.tfstate.backup": "", ".git/config": "", ".terraform/a": "", "cdktf.out/a": "",
	})
	testkit.Equal(t, found, map[string]string{"a": "kept"})
}

func TestTheNotesOfAFolderAreSilenced(t *testing.T) {
	found := copied(t, map[string]string{"templates/NOTES.txt": "{{ .Values.password }}"})
	testkit.Contains(t, found["templates/NOTES.txt"], "$_ := include")
}
