package synthtest_test

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// snapshotsIn gives a test a folder of its own, and flags among which there is no -update.
func snapshotsIn(t *testing.T, update string) {
	t.Chdir(t.TempDir())
	t.Setenv("FLUXSTACK_UPDATE", update)
	flags := flag.CommandLine
	flag.CommandLine = flag.NewFlagSet("", flag.ContinueOnError)
	t.Cleanup(func() { flag.CommandLine = flags })
}

func snapshot(t *testing.T, text string) string {
	return failures(t, func(t testing.TB) { synthtest.Snapshot(t, holding("ConfigMap", text, "")) })
}

func TestASnapshotFailsWithADiffUntilItIsUpdated(t *testing.T) {
	snapshotsIn(t, "")
	testkit.Contains(t, snapshot(t, "old"), "there is no snapshot", "`FLUXSTACK_UPDATE=1 go test .`")
	earlier := synthtest.Synth(t, holding("ConfigMap", "old", "")).Summary()
	testkit.Write(t, "testdata/"+t.Name()+".snap", strings.ReplaceAll(earlier, "\n", "\r\n"))
	testkit.Equal(t, snapshot(t, "old"), "")
	testkit.Contains(t, snapshot(t, "new"), "-  key: old\n+  key: new\n", "kind: ConfigMap")
	t.Setenv("FLUXSTACK_UPDATE", "1")
	testkit.Equal(t, snapshot(t, "new"), "")
	t.Setenv("FLUXSTACK_UPDATE", "")
	testkit.Equal(t, snapshot(t, "new"), "")
}

func TestAPackagesOwnUpdateFlagRewritesSnapshots(t *testing.T) {
	snapshotsIn(t, "")
	update := flag.Bool("update", false, "")
	testkit.Contains(t, snapshot(t, "a"), "there is no snapshot", "`go test . -update`")
	*update = true
	testkit.Equal(t, snapshot(t, "a"), "")
	*update = false
	testkit.Equal(t, snapshot(t, "a"), "")
}

func TestEachFormOfSnapshotHasItsOwnFile(t *testing.T) {
	snapshotsIn(t, "1")
	built := synthtest.Synth(t, holding("ConfigMap", "a", ""))
	built.Snapshot()
	built.SnapshotTerraform()
	testkit.Equal(t, testkit.Read(t, "testdata/"+t.Name()+".snap"), built.Summary())
	testkit.Equal(t, testkit.Read(t, "testdata/"+t.Name()+".tf.snap"), built.YAML())
}

func TestSnapshotsDoNotOverwriteEachOther(t *testing.T) {
	snapshotsIn(t, "1")
	testkit.Equal(t, snapshot(t, "first")+snapshot(t, "first"), "")
	testkit.Contains(t, snapshot(t, "second"), "give each a subtest")
	testkit.Contains(t, testkit.Read(t, "testdata/"+t.Name()+".snap"), "key: first")
	for _, name := range []string{"東京", "大阪"} {
		t.Run(name, func(t *testing.T) { synthtest.Snapshot(t, holding("ConfigMap", "a", "")) })
	}
	written, err := filepath.Glob("testdata/*.snap")
	testkit.OK(t, err)
	testkit.Equal(t, len(written), 3)
}

func TestAnotherStacksStateHasARelativePath(t *testing.T) {
	state, err := filepath.Abs("first.tfstate")
	testkit.OK(t, err)
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		first := cdktf.NewTerraformStack(cdktf.App_Of(stack), new("first"))
		cdktf.NewLocalBackend(first, &cdktf.LocalBackendConfig{Path: &state})
		theirs := cdktf.NewTerraformLocal(first, new("a"), 1).AsString()
		cdktf.NewTerraformOutput(stack, new("a"), &cdktf.TerraformOutputConfig{Value: theirs})
		return nil
	})
	testkit.Contains(t, built.YAML(), "path: ../../../first.tfstate")
	testkit.Contains(t, built.Summary(), "path: ../../../first.tfstate")
}

func TestSubtestsWhoseNamesGiveOneFileDoNotOverwriteEachOther(t *testing.T) {
	snapshotsIn(t, "1")
	var failed []string
	for _, name := range []string{"a/b", "a b"} {
		t.Run(name, func(t *testing.T) { failed = append(failed, snapshot(t, name)) })
	}
	testkit.Equal(t, failed[0], "")
	testkit.Contains(t, failed[1], "already put another snapshot in", "_a_b.snap")
}
