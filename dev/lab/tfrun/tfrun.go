// Package tfrun runs Terraform or OpenTofu against the pinned providers.
package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// CLIs are the programs that every behaviour must hold on.
var CLIs = []string{"terraform", "tofu"}

// Runner runs one CLI in one folder.
type Runner struct {
	Dir string
	// Env is the whole environment. Append to it; the last value of a name wins.
	Env []string

	cli, path, home string
}

// New returns a Runner for the configuration in dir. Saved plans go to home.
func New(cli, dir, home string) (*Runner, error) {
	path, err := tools.Path(cli)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	return &Runner{Dir: dir, Env: tools.Env(home), cli: cli, path: path, home: home}, nil
}

// Command returns the CLI with exactly these arguments, not yet started.
// Ending ctx interrupts it as Ctrl-C would, and kills it if it lingers.
func (r *Runner) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.path, args...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	proc.Bind(cmd)
	return cmd
}

// Init links the providers from the mirror.
func (r *Runner) Init(ctx context.Context) error {
	_, err := r.run(ctx, "init", "-no-color", "-input=false")
	return err
}

// Validate checks the configuration against the providers' schemas.
func (r *Runner) Validate(ctx context.Context) error {
	_, err := r.run(ctx, "validate", "-no-color")
	return err
}

// Apply applies without asking. To apply a saved plan, pass its File last.
func (r *Runner) Apply(ctx context.Context, args ...string) (output string, err error) {
	return r.run(ctx, append([]string{"apply", "-no-color", "-input=false", "-auto-approve"}, args...)...)
}

// Destroy destroys without asking.
func (r *Runner) Destroy(ctx context.Context, args ...string) (output string, err error) {
	return r.run(ctx, append([]string{"destroy", "-no-color", "-input=false", "-auto-approve"}, args...)...)
}

// State returns the state as the backend stores it.
func (r *Runner) State(ctx context.Context) (string, error) {
	out, err := r.stdout(ctx, "state", "pull")
	return string(out), err
}

// Outputs returns the value of each output, sensitive ones included.
func (r *Runner) Outputs(ctx context.Context) (map[string]any, error) {
	var outputs map[string]struct{ Value any }
	if err := r.decode(ctx, &outputs, "output", "-json"); err != nil {
		return nil, err
	}
	values := make(map[string]any, len(outputs))
	for name, output := range outputs {
		values[name] = output.Value
	}
	return values, nil
}

// Schemas returns the schemas of the providers that the configuration requires.
func (r *Runner) Schemas(ctx context.Context) (*tfjson.ProviderSchemas, error) {
	var schemas tfjson.ProviderSchemas
	if err := r.decode(ctx, &schemas, "providers", "schema", "-json"); err != nil {
		return nil, err
	}
	return &schemas, nil
}

func (r *Runner) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Command(ctx, args...).CombinedOutput()
	if err != nil {
		err = r.failure(args, err, out)
	}
	return string(out), err
}

func (r *Runner) stdout(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := r.Command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, r.failure(args, err, append(out, stderr.Bytes()...))
	}
	return out, nil
}

func (r *Runner) decode(ctx context.Context, into any, args ...string) error {
	out, err := r.stdout(ctx, args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, into); err != nil {
		return r.failure(args, err, nil)
	}
	return nil
}

func (r *Runner) failure(args []string, err error, output []byte) error {
	return fmt.Errorf("%s %s: %w\n%s", r.cli, strings.Join(args, " "), err, output)
}
