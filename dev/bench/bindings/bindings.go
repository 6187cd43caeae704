// Package bindings makes typed Go provider bindings with cdktf get, and keeps them in the tools cache.
package bindings

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/files"
)

const (
	modulePath = "example.com/bindings"
	goMod      = "module " + modulePath + "\n\ngo 1.26.0\n"
	// tls is left out, since its binding panics when used.
	cdktfJSON = `{
  "language": "go",
  "app": "true",
  "codeMakerOutput": "generated",
  "sendCrashReports": "false",
  "terraformProviders": [
    "hashicorp/kubernetes@3.1.0", "hashicorp/helm@3.1.2", "alekc/kubectl@2.1.3", "gitlabhq/gitlab@16.4.1"
  ]
}`
)

// Get returns the module example.com/bindings, whose packages lie below generated/OWNER/PROVIDER. The first
// call on a machine takes minutes and 2 GB of memory.
func Get(ctx context.Context) (usermodule.Local, error) {
	folder := fmt.Sprintf("bindings-%.4x", sha256.Sum256([]byte(cdktfJSON)))
	module := usermodule.Local{Path: modulePath, Dir: filepath.Join(tools.Dir(), folder)}
	if _, err := os.Stat(module.Dir); err == nil {
		return module, nil
	}
	cdktf, err := tools.Path("cdktf")
	if err != nil {
		return module, err
	}
	// Made aside and then renamed, so that an interrupted run leaves nothing that looks complete.
	work, err := os.MkdirTemp(tools.Dir(), "unfinished-bindings-")
	if err != nil {
		return module, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	dir := filepath.Join(work, "module")
	if err := errors.Join(
		files.Write(filepath.Join(dir, "go.mod"), []byte(goMod), files.Public),
		files.Write(filepath.Join(dir, "cdktf.json"), []byte(cdktfJSON), files.Public),
	); err != nil {
		return module, err
	}
	fmt.Fprintln(os.Stderr, "Running cdktf get, once, into", module.Dir)
	get := exec.CommandContext(ctx, cdktf, "get")
	get.Dir = dir
	get.Env = append(tools.Env(filepath.Join(work, "home")), "NODE_OPTIONS=--max-old-space-size=4096")
	proc.Bind(get)
	if output, err := get.CombinedOutput(); err != nil {
		return module, fmt.Errorf("cdktf get: %w\n%s", err, output)
	}
	// Another process may have finished first.
	if err := os.Rename(dir, module.Dir); err != nil && !errors.Is(err, os.ErrExist) {
		return module, err
	}
	return module, nil
}
