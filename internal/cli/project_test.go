package cli_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cli/report"
)

const objects = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: web}\n---\n" +
	"apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n"

func project(t *testing.T, location string) string {
	t.Parallel()
	return testkit.Dir(t, map[string]string{
		"web.yaml":       objects,
		"fluxstack.yaml": "stacks: {dev: {cluster: {context: c}, manifests: {web: {sources: ['" + location + "']}}}}",
	})
}

func output(t *testing.T, dir string) map[string]string {
	contents := map[string]string{}
	testkit.OK(t, fs.WalkDir(os.DirFS(dir), "cdktf.out", func(name string, entry fs.DirEntry, err error) error {
		contents[name] = ""
		if err == nil && !entry.IsDir() {
			contents[name] = testkit.Read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return contents
}

func TestSynthPrintsASummaryAndTheSameBytesAnywhere(t *testing.T) {
	dir, elsewhere := project(t, "web.yaml"), filepath.Join(t.TempDir(), "deeper")
	testkit.OK(t, os.CopyFS(elsewhere, os.DirFS(dir)))
	testkit.Equal(t, succeeds(t, dir, ""), `Synthesized 1 stack to cdktf.out
  dev: 2 objects in 3 Terraform resources
Next: terraform -chdir=cdktf.out/stacks/dev init && terraform -chdir=cdktf.out/stacks/dev apply
  or: cdktf deploy dev
`)
	succeeds(t, t.TempDir(), "synth -f "+elsewhere+"/fluxstack.yaml")
	testkit.Equal(t, output(t, elsewhere), output(t, dir))
}

func TestTheSummaryCountsNoWaitAsAnObject(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"fluxstack.yaml": "stacks: {dev: {cluster: {context: c}, terraformRuns: {a: {module: {inline: '#'}, wait: true}}}}",
	})
	testkit.Contains(t, succeeds(t, dir, ""), "1 object in 3 Terraform resources")
}

func TestTheOutputFolderCanBeChosen(t *testing.T) {
	dir := project(t, "web.yaml")
	for line, folder := range map[string]string{"synth -o a/b": "a/b", "CDKTF_OUTDIR=c/d synth": "c/d"} {
		succeeds(t, dir, line)
		testkit.Contains(t, testkit.Read(t, filepath.Join(dir, folder, "stacks/dev/cdk.tf.json")),
			`"../../../../terraform.dev.tfstate"`)
	}
}

func TestAFailureIsPlainAndLeavesTheOutputWhole(t *testing.T) {
	dir := project(t, "web.yaml")
	succeeds(t, dir, "")
	before := output(t, dir)
	fails(t, dir, "PATH= synth", "needs Node.js")
	fails(t, dir, "JSII_NODE=false synth", "cdktf did not start")
	fails(t, dir, "SYNTH_HCL_OUTPUT=true synth", "without --hcl")
	testkit.Write(t, dir+"/web.yaml", objects+"spce: {}")
	fails(t, dir, "", "web.yaml:8: Namespace web: unknown field spce")
	testkit.Write(t, dir+"/fluxstack.yaml", "stack: {}")
	fails(t, dir, "", "fluxstack.yaml:1: unknown key stack")
	testkit.Equal(t, output(t, dir), before)
}

func TestListAndGraphShowTheOrder(t *testing.T) {
	dir := project(t, "web.yaml")
	var rows []report.Row
	testkit.OK(t, json.Unmarshal([]byte(succeeds(t, dir, "list --json dev")), &rows))
	testkit.Equal(t, rows[0], report.Row{
		Stack: "dev", Kind: "Namespace", Name: "web", File: "web.yaml", Line: 5, Address: "fluxstack_objects.main",
	})
	testkit.Contains(t, succeeds(t, dir, "list"), "ConfigMap web/settings  web.yaml:1  "+rows[1].Address)
	testkit.Contains(t, succeeds(t, dir, "graph"), "flowchart LR\n", `n0["Namespace web"]`, "n0 --> n1")
	fails(t, dir, "graph deb", "did you mean dev?")
	completions, _, _ := run(t, dir, "__complete list d")
	testkit.Contains(t, completions, "dev\n")
}

func TestLockAcceptsAChangedURL(t *testing.T) {
	var text atomic.Value
	text.Store(objects)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, text.Load().(string))
	}))
	t.Cleanup(web.Close)
	dir := project(t, web.URL)
	cache := "XDG_CACHE_HOME=" + t.TempDir()
	_, stderr, _ := run(t, dir, cache)
	testkit.Contains(t, stderr, "Pinned "+web.URL)
	text.Store(objects + "# changed")
	fails(t, dir, cache, "run `fluxstack lock`")
	stdout, _, _ := run(t, dir, cache+" lock")
	testkit.Equal(t, stdout, "1 remote input pinned\n")
	succeeds(t, dir, cache)
}

func TestLockDropsPinsOnlyWhereNoOtherProjectMayUseThem(t *testing.T) {
	dir := project(t, "web.yaml")
	const pin = "https://example.invalid/a.yaml"
	testkit.Write(t, dir+"/fluxstack.lock", "version: 1\nurls: {'"+pin+"': 'sha256:0'}")
	testkit.Write(t, dir+"/fluxstack.schema.json", testkit.Read(t, "fluxstack.schema.json"))
	for _, other := range []string{"b.yaml", "main.go"} {
		testkit.Write(t, filepath.Join(dir, other), "stacks: {}")
		testkit.Equal(t, succeeds(t, dir, "lock"), "0 remote inputs pinned; kept 1 other pin, which "+other+" may use\n")
		testkit.Contains(t, testkit.Read(t, dir+"/fluxstack.lock"), pin)
		testkit.OK(t, os.Remove(filepath.Join(dir, other)))
	}
	succeeds(t, dir, "lock")
	testkit.Equal(t, strings.Contains(testkit.Read(t, dir+"/fluxstack.lock"), pin), false)
}

func TestAnInterruptedSynthesisLeavesNoDraft(t *testing.T) {
	asked := make(chan struct{})
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		close(asked)
		<-request.Context().Done()
	}))
	t.Cleanup(web.Close)
	program, err := os.Executable()
	testkit.OK(t, err)
	command := exec.CommandContext(t.Context(), program, "synth", "-o", "out")
	command.Dir, command.Env = project(t, web.URL), append(os.Environ(), asProgram+"=1")
	testkit.OK(t, command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	select {
	case <-asked:
	case err := <-ended:
		t.Fatalf("it ended before it was interrupted: %v", err)
	}
	testkit.OK(t, command.Process.Signal(syscall.SIGTERM))
	testkit.Refused(t, <-ended, "exit status 143")
	_, err = os.Stat(filepath.Join(command.Dir, "out"))
	testkit.Equal(t, os.IsNotExist(err), true)
}
