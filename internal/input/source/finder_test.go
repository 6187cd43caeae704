package source_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func folder(t *testing.T, names ...string) string {
	contents := map[string]string{}
	for _, name := range names {
		contents[name] = configMap("a")
	}
	return testkit.Dir(t, contents)
}

func places(t *testing.T, documents []yamldoc.Document, err error) string {
	t.Helper()
	testkit.OK(t, err)
	var found []string
	for _, document := range documents {
		found = append(found, document.Position.File)
	}
	return strings.Join(found, " ")
}

func TestDiskAndFSFindTheSameFiles(t *testing.T) {
	dir := folder(t, "m/a.yaml", "m/B.YML", "m/c[1].json", "m/notes.txt", "m/.hidden.yaml", "m/.git/x.yaml",
		"m/sub/d.yaml")
	for _, c := range []struct{ pattern, exclude, want string }{
		{"./m/", "", "m/B.YML m/a.yaml m/c[1].json m/sub/d.yaml"},
		{"m/*.yaml", "", "m/a.yaml"},
		{"**/*.yaml", "", "m/a.yaml m/sub/d.yaml"},
		{"m/{a,sub/d}.yaml", "", "m/a.yaml m/sub/d.yaml"},
		{"m/c[1].json", "", "m/c[1].json"},
		{"m/notes.txt", "", "m/notes.txt"},
		{"m", "sub/ *.json", "m/B.YML m/a.yaml"},
		{"m/**", "./m/sub/*.yaml B.YML", "m/a.yaml m/c[1].json"},
	} {
		finder := source.Finder{Dir: dir, Exclude: strings.Fields(c.exclude)}
		documents, err := finder.Disk(c.pattern)
		testkit.Equal(t, places(t, documents, err), c.want)
		documents, err = finder.FS(os.DirFS(dir), c.pattern)
		testkit.Equal(t, places(t, documents, err), c.want)
	}
}

func TestLinksAreFollowedAndLoopsEnd(t *testing.T) {
	dir := folder(t, "m/a.yaml", "shared/b.yaml")
	// Followed blindly, three loops make 3^40 paths.
	for name, target := range map[string]string{
		"m/x": ".", "m/y": ".", "m/z": "../m", "m/linked": "../shared", "m/same.yaml": "a.yaml",
	} {
		testkit.OK(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	for _, pattern := range []string{"m", "m/**/*.yaml"} {
		documents, err := (&source.Finder{Dir: dir}).Disk(pattern)
		testkit.Equal(t, places(t, documents, err), "m/a.yaml m/linked/b.yaml")
	}
}

func TestOverlappingSourcesReadAFileOnce(t *testing.T) {
	finder := source.Finder{Dir: folder(t, "a.yaml", "b.yaml")}
	_, err := finder.Disk("a.yaml")
	testkit.OK(t, err)
	documents, err := finder.Disk(".")
	testkit.Equal(t, places(t, documents, err), "b.yaml")
}

func TestASourceThatGivesNothingIsRefused(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"empty/a.yaml": "# none", "k/base/kustomization.yaml": "", "broken/a.yaml": configMap("a"),
	})
	testkit.OK(t, os.Symlink("gone", filepath.Join(dir, "broken/b.yaml")))
	for pattern, want := range map[string]string{
		"missing": "missing matches no", "*.yaml": "matches no", "empty": "holds no objects", "[": "not a valid glob",
		"k": "holds the kustomization k/base/kustomization.yaml", "broken": "read broken/b.yaml",
	} {
		_, err := (&source.Finder{Dir: dir}).Disk(pattern)
		testkit.Refused(t, err, want)
	}
}

// lockedFolder cannot list m/locked, even for root.
type lockedFolder struct{ fstest.MapFS }

func (l lockedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "m/locked" {
		return nil, fs.ErrPermission
	}
	return l.MapFS.ReadDir(name)
}

func TestAFolderThatCannotBeListedIsNotPassedOver(t *testing.T) {
	file := &fstest.MapFile{Data: []byte(configMap("a"))}
	fsys := lockedFolder{fstest.MapFS{"m/a.yaml": file, "m/locked/b.yaml": file}}
	for _, pattern := range []string{"m", "m/**/*.yaml"} {
		_, err := (&source.Finder{}).FS(fsys, pattern)
		testkit.Refused(t, err, "permission denied")
	}
}
