package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/files"
)

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"f": "old"})
	err := files.Stream(filepath.Join(dir, "f"), files.Public, func(*os.File) error { return errors.New("disk full") })
	testkit.Refused(t, err, "disk full")
	entries, _ := os.ReadDir(dir)
	testkit.Equal(t, len(entries), 1)
	testkit.Equal(t, testkit.Read(t, filepath.Join(dir, "f")), "old")
}

func TestPathsStartFromTheProjectOrHome(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	got := []string{files.Resolve("/p", "a"), files.Resolve("/p", "~/a"), files.Resolve("/p", "/a")}
	testkit.Equal(t, got, []string{"/p/a", "/home/me/a", "/a"})
}

func TestTheWayBetweenFoldersSeesThroughLinks(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"deep/er/f": ""})
	testkit.OK(t, os.Symlink("deep/er", filepath.Join(dir, "link")))
	way, err := files.Relative(filepath.Join(dir, "link/new"), dir)
	testkit.OK(t, err)
	testkit.Equal(t, way, "../../..")
}

func TestAFileGetsTheModeThatWasAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	for _, mode := range []os.FileMode{files.Public, files.Private} {
		testkit.OK(t, files.Replace(path, nil, mode))
		info, err := os.Stat(path)
		testkit.OK(t, err)
		testkit.Equal(t, info.Mode().Perm(), mode)
	}
}
