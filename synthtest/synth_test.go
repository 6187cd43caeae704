package synthtest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// recorder is a test whose failures are kept to be looked at.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func failures(t *testing.T, test func(testing.TB)) string {
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(r) })
	running.Wait()
	return strings.Join(r.failures, "\n")
}

var engines = []manifestset.Engine{manifestset.Native, manifestset.Kubectl, manifestset.Helm, manifestset.Kubernetes}

func holding(kind, text string, name manifestset.Engine) func(cdktf.TerraformStack) error {
	field := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[kind]
	object := map[string]any{
		"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": "settings"}, field: map[string]any{"key": text},
	}
	sources := []manifestset.Source{{Objects: []any{object}}}
	return constructtest.Of(manifestset.New).Fill(manifestset.Config{Engine: name, Sources: sources})
}

func inline(text string) []manifestset.Source { return []manifestset.Source{{Inline: text}} }

func variable(stack cdktf.TerraformStack, name string) string {
	return *cdktf.NewTerraformVariable(stack, &name, &cdktf.TerraformVariableConfig{Type: new("string")}).StringValue()
}

const repository = "git@gitlab.com:acme/fleet.git"

var password = map[string]value.Value{"password": value.Text("hunter2")}

func TestParallelTestsKeepTheirStacksApart(t *testing.T) {
	for i := range 8 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			testkit.Contains(t, synthtest.Synth(t, holding("ConfigMap", t.Name(), "")).YAML(), t.Name())
		})
	}
}

func TestOutputIsTheSameInAnyFolderAndLeavesNothingThere(t *testing.T) {
	want := synthtest.Synth(t, holding("Secret", "a", "")).JSON()
	t.Chdir(t.TempDir())
	testkit.Equal(t, synthtest.Synth(t, holding("Secret", "a", "")).JSON(), want)
	entries, _ := os.ReadDir(".")
	testkit.Equal(t, len(entries), 0)
}

func TestAWrittenStackKeepsItsStateInItsOwnFolder(t *testing.T) {
	built, dir := synthtest.Synth(t, func(cdktf.TerraformStack) error { return nil }), t.TempDir()
	testkit.Contains(t, built.JSON(), "terraform.test.tfstate")
	built.Write(dir)
	testkit.Contains(t, testkit.Read(t, filepath.Join(dir, "cdk.tf.json")), `"local": {}`)
}

func TestAFailedSynthesisEndsTheTest(t *testing.T) {
	testkit.Equal(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, func(cdktf.TerraformStack) error { return errors.New("boom") })
		t.Errorf("the test went on")
	}), "synthesis failed:\nboom")
}
