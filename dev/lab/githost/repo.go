package githost

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fluxstack/fluxstack/dev/lab/proc"
)

// Commit writes files on top of a branch, keeping its other files. It creates
// the branch and the repository as needed; the first branch is the default.
func (h *Host) Commit(repo, branch string, files map[string]string) (sha string, err error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	if !h.exists(repo) {
		if _, err := h.run(repo, "", "init", "--bare", "--initial-branch="+branch, h.path(repo)); err != nil {
			return "", err
		}
	}

	ref := "refs/heads/" + branch
	var script strings.Builder
	fmt.Fprintf(&script, "commit %s\ncommitter Lab <lab@example.com> now\ndata 6\nUpdate\n", ref)
	if parent, err := h.run(repo, "", "rev-parse", "--verify", ref); err == nil {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	for name, text := range files {
		fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
	}
	if _, err := h.run(repo, script.String(), "fast-import", "--quiet", "--date-format=now"); err != nil {
		return "", err
	}
	return h.run(repo, "", "rev-parse", ref)
}

// Tag points a tag at a commit.
func (h *Host) Tag(repo, tag, sha string) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	_, err := h.run(repo, "", "tag", "--force", tag, sha)
	return err
}

func (h *Host) path(repo string) string { return filepath.Join(h.dir, repo+".git") }

func (h *Host) exists(repo string) bool {
	if !filepath.IsLocal(repo) {
		return false
	}
	_, err := os.Stat(h.path(repo))
	return err == nil
}

// repoName accepts a URL's path with or without ".git", as real hosts do.
func repoName(path string) string {
	return strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}

// env keeps the developer's Git configuration out.
func (h *Host) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.dir, "GIT_CONFIG_NOSYSTEM=1"}
}

func (h *Host) command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.git, args...)
	cmd.Env = h.env()
	proc.Bind(cmd)
	return cmd
}

func (h *Host) run(repo, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := h.command(args...)
	if args[0] != "init" {
		cmd.Env = append(cmd.Env, "GIT_DIR="+h.path(repo))
	}
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: git %s: %w\n%s", repo, strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
