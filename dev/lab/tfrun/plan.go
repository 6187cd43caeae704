package tfrun

import (
	"context"
	"os"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is a saved plan in its three forms.
type Plan struct {
	// Text is what the CLI printed.
	Text string
	// File is the path of the saved plan, a zip archive.
	File string
	JSON *tfjson.Plan
}

// Plan makes and saves a plan.
func (r *Runner) Plan(ctx context.Context, args ...string) (*Plan, error) {
	file, err := os.CreateTemp(r.home, "*.tfplan")
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	plan := &Plan{File: file.Name(), JSON: &tfjson.Plan{}}
	plan.Text, err = r.run(ctx, append([]string{"plan", "-no-color", "-input=false", "-out=" + plan.File}, args...)...)
	if err != nil {
		return nil, err
	}
	if err := r.decode(ctx, plan.JSON, "show", "-json", plan.File); err != nil {
		return nil, err
	}
	return plan, nil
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
