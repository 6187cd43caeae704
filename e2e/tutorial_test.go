//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// tutorialBlock matches a transcript, a file to write, or a file to commit.
var tutorialBlock = regexp.MustCompile("(?s)```(console|yaml file|yaml commit)=?(\\S*)\n(.*?)```")

func TestTheTutorialPrintsWhatItSays(t *testing.T) {
	f := withFlux(newProject(t, "terraform"))
	f.setenv("KUBECONFIG", filepath.Join(f.home, "kubeconfig"))
	f.setenv("TF_CLI_ARGS", "-no-color")
	f.ok(os.WriteFile(filepath.Join(f.home, "kubeconfig"), must(os.ReadFile(f.cluster.Kubeconfig)), 0o600))
	f.run("sh", "-c", `kubectl config rename-context "$0" kind-dev`, f.cluster.Context)
	onThisMachine := strings.NewReplacer("url: git@gitlab.com:acme/fleet.git", fmt.Sprintf(
		"url: %s\n      release: {chart: %q}\n      deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}",
		f.host.SSHURL(fleet), f.chart, f.host.GitLabURL))

	blocks := tutorialBlock.FindAllStringSubmatch(string(must(os.ReadFile("../docs/tutorial.md"))), -1)
	for _, block := range blocks {
		switch kind, name, text := block[1], block[2], block[3]; kind {
		case "yaml commit":
			f.commit(fleet, "main", map[string]string{name: text})
		case "yaml file":
			f.write(name, onThisMachine.Replace(text))
		default:
			f.followTranscript(text)
		}
	}
	f.expectField("configmap greeting", "hello from Git", "data", "message")
	if left := must(filepath.Glob(filepath.Join(f.home, "jsii-runtime*"))); left != nil {
		t.Errorf("the command or the provider left %v", left)
	}
}

// followTranscript runs each command, and requires the lines below it in its output, in order. An ellipsis is any text.
func (p *project) followTranscript(transcript string) {
	p.Helper()
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		if folder, isMove := strings.CutPrefix(line, "cd "); isMove {
			p.dir = filepath.Join(p.dir, folder)
			continue
		}
		printed := p.run("sh", "-c", `PATH="$0:$PATH"; export TMPDIR="$HOME"; echo yes | `+line, filepath.Dir(must(binary())))
		pattern := "(?m)"
		for expected := range strings.Lines(shown) {
			words := strings.Fields(strings.ReplaceAll(regexp.QuoteMeta(expected), "…", ".*"))
			pattern += `^ *` + strings.Join(words, " +") + ` *$(?s:.*)`
		}
		if !regexp.MustCompile(pattern).MatchString(printed) {
			p.Errorf("%s should print\n%s\nand printed\n%s", line, shown, printed)
		}
	}
}
