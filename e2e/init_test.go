//go:build cluster

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/fluxstack/fluxstack/internal/files"
)

// initIfNeeded runs init as a user would: first, and again when the providers, modules or backend have changed.
func (p *project) initIfNeeded() {
	p.Helper()
	stamp := filepath.Join(p.terraform.Dir, ".terraform", "initialized-for")
	last, err := os.ReadFile(stamp)
	if err == nil && string(last) == p.initInputs() {
		return
	}
	p.ok(p.terraform.Init(p.ctx()))
	p.ok(files.Write(stamp, []byte(p.initInputs()), files.Public))
}

// lockedVersion leaves out the comments, which synthesis and init write in turn.
var lockedVersion = regexp.MustCompile(`provider "\S+" \{\s+version += "\S+"`)

func (p *project) initInputs() string {
	dir := p.terraform.Dir
	lock, _ := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl")) // A stack with no provider has none.
	inputs := fmt.Sprintln(p.cli, dir, lockedVersion.FindAllString(string(lock), -1))
	for _, name := range must(filepath.Glob(filepath.Join(dir, "*.tf"))) {
		inputs += string(must(os.ReadFile(name)))
	}
	for _, name := range must(filepath.Glob(filepath.Join(dir, "*.tf.json"))) {
		var config struct{ Terraform, Module json.RawMessage }
		p.ok(json.Unmarshal(must(os.ReadFile(name)), &config))
		inputs += string(config.Terraform) + string(config.Module)
	}
	return inputs
}
