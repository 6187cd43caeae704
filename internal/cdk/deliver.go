package cdk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/files"
)

// AddPlatforms asks for our provider for more platforms than this machine's.
func AddPlatforms(stack cdktf.TerraformStack, names []string) error {
	var problems problem.List
	var platforms []delivery.Platform
	for _, name := range names {
		problems.Required("", name)
		problem.OneOf(&problems, "", delivery.Platform(name), delivery.Platforms...)
		platforms = append(platforms, delivery.Platform(name))
	}
	if problems != nil {
		return problems
	}
	return Guard(func() error {
		state := StackOf(stack)
		state.delivery.Platforms = append(state.delivery.Platforms, platforms...)
		return nil
	})
}

// deliveries returns the synthesized stacks, at the places where Publish puts them.
func (a *App) deliveries() (stacks []delivery.Stack) {
	for _, state := range a.state.chosen() {
		stack := state.delivery
		stack.Dir = filepath.Join(a.Outdir(), "stacks", state.Name)
		stacks = append(stacks, stack)
	}
	return stacks
}

// isOurs is false for cdktf's own App, which writes straight to its output and has no Publish.
func (a *appState) isOurs() bool { return a.failures != nil }

// deliverTo does for a stack of cdktf's own App what Publish and the summary do for ours.
func (s *Stack) deliverTo(dir string) error {
	s.delivery.Dir = dir
	shipment, err := delivery.Prepare(s.delivery)
	if err != nil {
		return err
	}
	// Output elsewhere is most likely a test's, which should leave nothing in its package.
	if way, err := files.Relative(".", dir); err == nil && filepath.IsLocal(way) {
		if err := errors.Join(s.checkLocalState(), s.checkFolderState()); err != nil {
			return err
		}
		if err := s.app.claimFolders(s); err != nil {
			return err
		}
		_ = shipment.AllowChdirFrom(".") // the stack's own folder works without it
	}
	if advice := shipment.Advice(); advice != "" && !s.app.advised {
		s.app.advised = true
		fmt.Fprint(os.Stderr, advice)
	}
	if err := shipment.Commit(); err != nil {
		return err
	}
	return s.pinProviders(dir)
}
