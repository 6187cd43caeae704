package synthtest_test

import (
	"flag"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/internal/testkit"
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
	testkit.Contains(t, snapshot("new", false), "-          key: old\n+          key: new\n", "kind: ConfigMap")
	testkit.Equal(t, snapshot("new", true)+snapshot("new", false), "")
}

func TestALargeObjectReadsAsASmallOneDoes(t *testing.T) {
	text := strings.Repeat("x", 20<<10) + "${y}"
	built := synthtest.Synth(t, holding("ConfigMap", text, ""))
	testkit.Contains(t, built.JSON(), `${file(\"fluxstack/objects/`)
	testkit.Contains(t, built.YAML(), "key: "+text)
	testkit.Equal(t, built.Objects()[0].GetKind(), "ConfigMap")
}
