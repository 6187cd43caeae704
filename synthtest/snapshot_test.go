package synthtest_test

import (
	"flag"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestASnapshotFailsWithADiffUntilItIsUpdated(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FLUXSTACK_UPDATE", "")
	snapshot := func(text string, update bool) string {
		testkit.OK(t, flag.Set("synthtest.update", strconv.FormatBool(update)))
		return failures(t, func(t testing.TB) { synthtest.Snapshot(t, holding("ConfigMap", text, "")) })
	}
	defer flag.Set("synthtest.update", strconv.FormatBool(synthtest.Updating())) //nolint:errcheck // it takes any boolean
	testkit.Contains(t, snapshot("old", false), "there is no snapshot", "-update")
	testkit.Equal(t, snapshot("old", true)+snapshot("old", false), "")
	testkit.Contains(t, snapshot("new", false), "-              key: old\n+              key: new\n", "kind: ConfigMap")
	testkit.Equal(t, snapshot("new", true)+snapshot("new", false), "")
}

func TestSnapshotsDoNotOverwriteEachOther(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FLUXSTACK_UPDATE", "1")
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Snapshot(t, holding("ConfigMap", "first", ""))
		synthtest.Snapshot(t, holding("ConfigMap", "second", ""))
	}), "give each a subtest")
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
		cdktf.NewTerraformOutput(stack, new("a"), &cdktf.TerraformOutputConfig{Value: cdktf.NewTerraformLocal(first, new("a"), 1).AsString()})
		return nil
	})
	testkit.Contains(t, built.YAML(), "path: ../../../first.tfstate")
}

func TestSubtestsWhoseNamesGiveOneFileDoNotOverwriteEachOther(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FLUXSTACK_UPDATE", "1")
	var failed []string
	for _, name := range []string{"a/b", "a b"} {
		t.Run(name, func(t *testing.T) {
			failed = append(failed, failures(t, func(t testing.TB) { synthtest.Snapshot(t, holding("ConfigMap", name, "")) }))
		})
	}
	testkit.Equal(t, failed[0], "")
	testkit.Contains(t, failed[1], "/a/b has another snapshot", "rename one")
}
