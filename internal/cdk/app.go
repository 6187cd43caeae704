package cdk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/problem"
	_ "github.com/fluxstack/fluxstack/internal/cdk/quiet" // must run before jsii starts
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// App is a cdktf App that writes to a draft folder, so that a failure leaves earlier output whole.
type App struct {
	cdktf.App
	// Draft is where Synth writes.
	Draft string
	state *appState
	// stopWatching is nil unless the App publishes.
	stopWatching func()
}

// AppOptions place an App.
type AppOptions struct {
	// Dir is the project's folder. The default is the working directory.
	Dir string
	// Outdir is where the output will be used. The default is what the cdktf CLI asks for, or cdktf.out in Dir.
	Outdir   string
	LockMode remote.Mode
	// Publishes says that Publish will be called.
	Publishes bool
	// Sealed says that only a project file fills the App, so no aspect or other code of the user's can reach its tree.
	Sealed bool
	// IgnoresKubeconfig gives the same output whatever KUBECONFIG says, as snapshots need.
	IgnoresKubeconfig bool
}

// NewApp starts Node if need be. Close the App when done.
func NewApp(options AppOptions) (*App, error) {
	if _, err := exec.LookPath(cmp.Or(os.Getenv("JSII_NODE"), "node")); err != nil {
		return nil, errors.New("cdktf needs Node.js 20 or newer, and there is no node on the PATH; " +
			"install it from https://nodejs.org")
	}
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	outdir := cmp.Or(options.Outdir, os.Getenv("CDKTF_OUTDIR"), filepath.Join(dir, "cdktf.out"))
	draftParent := ""
	if options.Publishes {
		// On the same disk, publishing takes only renames.
		draftParent = outdir
		if err := os.MkdirAll(outdir, 0o755); err != nil {
			return nil, err
		}
		removeOldDrafts(outdir)
	}
	draft, err := os.MkdirTemp(draftParent, draftPrefix)
	if err != nil {
		return nil, err
	}
	app := &App{Draft: draft, state: &appState{dir: dir, outdir: outdir, lockMode: options.LockMode, isSealed: options.Sealed}}
	if options.Publishes {
		app.stopWatching = app.removeDraftOnInterrupt()
	}
	if !options.IgnoresKubeconfig {
		app.state.kubeconfigs = apply.KubeconfigsOfEnvironment()
	}
	if err := Guard(func() error {
		app.App = cdktf.NewApp(&cdktf.AppConfig{Outdir: &draft, StackTraces: new(false), Context: new(moduleContext(dir))})
		app.state.attachTo(app.App)
		return nil
	}); err != nil {
		app.Close()
		return nil, fmt.Errorf("cdktf did not start under Node.js: %w", err)
	}
	return app, nil
}

// Outdir is where Publish puts the output.
func (a *App) Outdir() string { return a.state.outdir }

// Close removes the draft, and lets go of the stacks.
func (a *App) Close() {
	a.removeDraft()
	if a.stopWatching != nil {
		a.stopWatching()
	}
	a.state.folders = nil
	// jsii holds on to every construct for as long as the program runs.
	for _, stack := range a.state.stacks {
		for _, n := range stack.nodes {
			n.Declared = plan.Unit{}
		}
		stack.written = Assembled{}
		stack.model, stack.nodeOfUnit, stack.assembled, stack.encoded, stack.shown = nil, nil, nil, nil, nil
	}
}

// Stop ends Node.
func Stop() { jsii.Close() }

// Assembled is a stack with its checks passed.
type Assembled struct {
	Name string
	*plan.Assembly
	units       []*plan.Unit
	expressions map[string]string
}

func (s *Stack) result() Assembled {
	return Assembled{Name: s.Name, Assembly: s.assembled, units: s.model.Units, expressions: s.expressions}
}

// Units lists what each of the stack's constructs declares.
func (a Assembled) Units() []*plan.Unit { return a.units }

// Expression returns the Terraform expression for a cdktf token of the stack, once that is synthesized.
func (a Assembled) Expression(token string) string { return a.expressions[token] }

// Assemble checks and orders every stack that holds our constructs.
func (a *App) Assemble() ([]Assembled, error) {
	var problems problem.List
	var stacks []Assembled
	err := Guard(func() error {
		a.state.readTrees()
		a.state.modelled = false
		a.state.buildModels()
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Planning calls jsii only through Preview, which takes a lock. A user's policy may call it too.
	var mapper iter.Mapper[*Stack, error]
	if a.state.policies != nil {
		mapper.MaxGoroutines = 1
	}
	chosen := a.state.chosen()
	for i, err := range mapper.Map(chosen, func(s **Stack) error { return (*s).assemble() }) {
		problems.Add("", err)
		stacks = append(stacks, chosen[i].result())
	}
	return stacks, problems.Err()
}

// StackNames lists the stacks in the draft, which may hold none of our constructs.
func (a *App) StackNames() (names []string, err error) {
	folders, err := os.ReadDir(filepath.Join(a.Draft, "stacks"))
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names, err
}

// Synth writes every stack to the draft folder.
func (a *App) Synth() ([]Assembled, error) {
	_, err := a.Assemble()
	if err != nil {
		return nil, err
	}
	a.state.failures = &problem.List{}
	err = Guard(func() error {
		a.App.Synth()
		return a.state.failures.Err()
	})
	if err != nil && failedWrite.MatchString(err.Error()) {
		return nil, fmt.Errorf("cannot write to %s: %w", filepath.Dir(a.Draft), err)
	}
	// Aspects may have changed the plans.
	var stacks []Assembled
	for _, s := range a.state.chosen() {
		stacks = append(stacks, s.written)
	}
	return stacks, err
}

// failedWrite matches what Node says of a full disk, for example. It names no path.
var failedWrite = regexp.MustCompile(`^E[A-Z]+: .*, write$`)

// Lock returns the pins of the project's folder.
func (a *App) Lock() *remote.Store { return a.state.store(a.state.dir) }

// Publish moves the draft into place, with our provider for the stacks that require it. What Terraform keeps in
// the stacks' folders stays.
func (a *App) Publish() (*delivery.Shipment, error) {
	var problems problem.List
	for _, stack := range a.state.chosen() {
		problems.Add("", stack.checkLocalState())
		problems.Add("", stack.checkFolderState())
		problems.Add("", stack.checkDropped(a.state.folderOf(stack.Name)))
	}
	if problems != nil {
		return nil, problems
	}
	shipment, err := delivery.Prepare(a.deliveries()...)
	if err != nil {
		return nil, err
	}
	writing.Lock()
	defer writing.Unlock()
	if err := a.moveDraft(); err != nil {
		return nil, err
	}
	err = shipment.Commit()
	for _, stack := range a.state.chosen() {
		err = errors.Join(err, stack.pinProviders(a.state.folderOf(stack.Name)))
	}
	return shipment, err
}

func (a *App) moveDraft() error {
	names, err := a.StackNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := replaceEntries(filepath.Join(a.Draft, "stacks", name), filepath.Join(a.Outdir(), "stacks", name)); err != nil {
			return err
		}
	}
	if err := a.state.claimFolders(a.state.chosen()...); err != nil {
		return err
	}
	return a.publishManifest()
}

func replaceEntries(from, to string) error {
	joined := map[string]bool{}
	for _, name := range tfdoc.JoinedIn(from) {
		top, _, _ := strings.Cut(name, "/")
		joined[top] = true
	}
	entries, err := os.ReadDir(from)
	err = errors.Join(err, os.MkdirAll(to, 0o755), tfdoc.Clear(to))
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case err != nil:
		case !entry.IsDir():
			err = os.Rename(source, target)
		case joined[entry.Name()]:
			// Terraform may have written there, as in path.module.
			err = moveEach(source, target)
		default:
			err = errors.Join(os.RemoveAll(target), os.Rename(source, target))
		}
	}
	return err
}
