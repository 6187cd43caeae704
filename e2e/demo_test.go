//go:build cluster

package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestTheDemoSyncsACommitAndCleansUpAlsoOnCtrlC(t *testing.T) {
	labtest.Require(t, slices.Concat(kube.Tools, kube.FluxTools)...)
	p := newFolder(t, "terraform")
	demo, scratch := filepath.Join(p.dir, "demo"), t.TempDir()
	p.dir = ".."
	p.ok(buildCommand("../dev/demo", demo))
	p.setenv("TMPDIR", scratch)
	expectClean := func(output string) {
		t.Helper()
		left := must(filepath.Glob(filepath.Join(scratch, "fluxstack-demo-*")))
		if left != nil || !strings.Contains(output, "Cleaned up") {
			t.Errorf("the demo left %v:\n%s", left, output)
		}
		for _, name := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
			if command, _ := os.ReadFile(name); strings.Contains(string(command), scratch) {
				t.Errorf("the demo left %q running", command)
			}
		}
	}
	output := p.run(demo)
	if expectClean(output); !strings.Contains(output, `The cluster now says "hello again"`) {
		t.Errorf("the demo shows no sync:\n%s", output)
	}

	command := p.command(demo)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lines := bufio.NewScanner(must(command.StdoutPipe()))
	p.ok(command.Start())
	output = ""
	for sent := false; lines.Scan(); output += lines.Text() + "\n" {
		if !sent && strings.Contains(lines.Text(), "Creating...") {
			// A terminal signals the whole group.
			p.ok(syscall.Kill(-command.Process.Pid, syscall.SIGINT))
			sent = true
		}
	}
	if _ = command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("Ctrl-C gave %v", command.ProcessState)
	}
	expectClean(output)
}
