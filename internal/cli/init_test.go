package cli_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestANewProjectSynthesizesAsItStands(t *testing.T) {
	t.Parallel()
	dir := testkit.Dir(t, map[string]string{"platform/.gitignore": "mine\n*.tfstate"})
	testkit.Contains(t, succeeds(t, dir, "init platform"), "Next: cd platform && fluxstack synth")
	testkit.Contains(t, succeeds(t, dir, "synth -f platform/fluxstack.yaml"), "Synthesized 2 stacks to platform/cdktf.out")
	testkit.Contains(t, testkit.Read(t, dir+"/platform/.gitignore"), "mine\n*.tfstate\ncdktf.out/\n*.tfstate.*\n")
	testkit.Equal(t, json.Valid([]byte(testkit.Read(t, dir+"/platform/cdktf.json"))), true)
	testkit.Equal(t, succeeds(t, dir+"/platform", "graph dev dev"), succeeds(t, dir+"/platform", "graph dev"))
	fails(t, dir, "init platform", "init overwrites nothing")
}

func TestAnInitThatFailsLeavesNoFiles(t *testing.T) {
	t.Parallel()
	dir := testkit.Dir(t, map[string]string{"manifests": "a file"})
	fails(t, dir, "init .", "manifests: not a directory")
	entries, err := os.ReadDir(dir)
	testkit.OK(t, err)
	testkit.Equal(t, len(entries), 1)
}

func TestInitDoesNotWriteThroughALink(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.OK(t, os.Symlink("elsewhere.json", dir+"/cdktf.json"))
	fails(t, dir, "init .", "init overwrites nothing")
}
