package tfrun

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is a saved plan in its three forms.
type Plan struct {
	// Text is what the CLI printed.
	Text string
	// File is the path of the saved plan, a zip archive.
	File string
	// Empty says that the CLI found nothing to do, not even to an output.
	Empty bool
	// JSON is nil until Show.
	JSON *tfjson.Plan
}

// Plan is SavePlan and Show.
func (r *Runner) Plan(ctx context.Context, args ...string) (*Plan, error) {
	plan, err := r.SavePlan(ctx, args...)
	if err != nil {
		return nil, err
	}
	return plan, r.Show(ctx, plan)
}

// exitWithChanges is the status of a plan that succeeds and is not empty. A crash in Go has it too.
const exitWithChanges = 2

// SavePlan makes and saves a plan.
func (r *Runner) SavePlan(ctx context.Context, args ...string) (*Plan, error) {
	plan := &Plan{File: filepath.Join(r.home, rand.Text()+".tfplan")}
	args = append([]string{"plan", "-no-color", "-input=false", "-detailed-exitcode", "-out=" + plan.File}, args...)
	var err error
	plan.Text, err = r.run(ctx, args...)
	plan.Empty = err == nil
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() == exitWithChanges {
		if _, notSaved := os.Stat(plan.File); notSaved == nil {
			return plan, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// Show fills in a saved plan's JSON.
func (r *Runner) Show(ctx context.Context, plan *Plan) error {
	plan.JSON = &tfjson.Plan{}
	return r.decode(ctx, plan.JSON, "show", "-json", plan.File)
}

// Changes lists what applying would do to resources, as sorted "action address".
// The actions are create, update, replace, delete, forget and move.
func (p *Plan) Changes() []string {
	var changes []string
	for _, rc := range p.JSON.ResourceChanges {
		// OpenTofu lists ephemeral resources too, which every run opens.
		if rc.Mode != tfjson.ManagedResourceMode {
			continue
		}
		if rc.PreviousAddress != "" && rc.PreviousAddress != rc.Address {
			changes = append(changes, "move "+rc.Address)
		}
		switch actions := rc.Change.Actions; {
		case actions.NoOp(), actions.Read():
		case actions.Replace():
			changes = append(changes, "replace "+rc.Address)
		default:
			for _, action := range actions {
				changes = append(changes, string(action)+" "+rc.Address)
			}
		}
	}
	slices.Sort(changes)
	return changes
}
