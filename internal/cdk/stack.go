package cdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// appState is our side of an App.
type appState struct {
	// dir is the default folder of relative paths, the lock file and local state.
	dir string
	// outdir is where the output will be used. The App may write it elsewhere first.
	outdir   string
	lockMode remote.Mode
	stores   map[string]*remote.Store
	stacks   []*stackState
	// linkedCount is how many of them there were when their dependencies were last read.
	linkedCount int
	// failures gathers what goes wrong inside callbacks. It is nil for an App that is not ours.
	failures *problem.List
	// advised keeps an App that is not ours from repeating its advice for each stack.
	advised     bool
	kubeconfigs plan.Kubeconfigs
}

// stackState is our side of a stack.
type stackState struct {
	app   *appState
	stack cdktf.TerraformStack
	path  string
	model *plan.Stack
	// origin is empty unless a project file declares the stack.
	origin problem.Position
	// backend is nil unless the stack is from NewStack.
	backend *backend
	// misuse holds the faults of methods that return no error.
	misuse problem.List

	assembled *plan.Assembly
	encoded   *tf.Encoded
	// delivery is what decides which builds of our provider the stack gets.
	delivery delivery.Stack
	// splicing is true while our synthesizer runs cdktf's.
	splicing bool
}

// jsii allows one goroutine at a time, so these need no lock. A Node is the same value on every call.
var (
	apps   = map[constructs.Node]*appState{}
	states = map[constructs.Node]*stackState{}
)

func appOf(scope constructs.IConstruct) *appState {
	app := cdktf.App_Of(scope)
	key := app.Node()
	if apps[key] == nil {
		dir, _ := os.Getwd()
		apps[key] = &appState{dir: dir, outdir: *app.Outdir(), kubeconfigs: plan.KubeconfigsOfEnvironment()}
	}
	return apps[key]
}

// KubeconfigsOf returns what the App of a scope takes for KUBECONFIG. A scope with no App is NewStack's to report.
func KubeconfigsOf(scope constructs.Construct) (kubeconfigs plan.Kubeconfigs) {
	_ = Guard(func() error { kubeconfigs = appOf(scope).kubeconfigs; return nil })
	return kubeconfigs
}

func (a *appState) store(dir string) *remote.Store {
	if a.stores == nil {
		a.stores = map[string]*remote.Store{}
	}
	if a.stores[dir] == nil {
		a.stores[dir] = remote.NewStore(dir)
		if a.lockMode != "" {
			a.stores[dir].Mode = a.lockMode
		}
	}
	return a.stores[dir]
}

func stateOf(stack cdktf.TerraformStack) *stackState {
	key := stack.Node()
	if states[key] == nil {
		app := appOf(stack)
		state := &stackState{
			app: app, stack: stack, path: *key.Path(),
			model: &plan.Stack{Name: *key.Id(), Dir: app.dir, Remote: app.store(app.dir), Project: app.models},
		}
		state.model.Resolve = state.preview
		state.model.Kubeconfigs = app.kubeconfigs
		states[key], app.stacks = state, append(app.stacks, state)
		state.hook()
	}
	return states[key]
}

// toProject returns the way from the stack's folder to the project's.
func (s *stackState) toProject() string {
	way, err := files.Relative(filepath.Join(s.app.outdir, "stacks", s.model.Name), s.model.Dir)
	if err != nil {
		return s.model.Dir // on another drive
	}
	return way
}

// StateFile is the name of a stack's local state, as cdktf also spells it.
func StateFile(stack string) string { return "terraform." + stack + ".tfstate" }

// NewStack adds a stack whose paths start from dir, or with "" from the App's folder. backendAt takes the way
// from the stack's folder to that one. Without it, the state is a file there.
func NewStack(scope constructs.Construct, name, dir string, backendAt func(toProject string) Backend) (stack cdktf.TerraformStack, err error) {
	err = Guard(func() error {
		stack = cdktf.NewTerraformStack(scope, &name)
		state := stateOf(stack)
		if dir != "" {
			state.model.Dir, state.model.Remote = dir, state.app.store(dir)
		}
		way := state.toProject()
		state.backend = &backend{stack: stack, isDefault: backendAt == nil}
		if backendAt != nil {
			state.backend.Backend = backendAt(way)
		} else {
			// cdktf's own default is an absolute path, which ties the output to one machine.
			state.backend.Backend = Backend{"local", map[string]any{"path": way + "/" + StateFile(name), "workspace_dir": way + "/" + StateFile(name) + ".d"}}
		}
		cdktf.NewTerraformBackend_Override(state.backend, stack, new("@backend"), new("local"))
		return nil
	})
	return stack, err
}

// SynthesizeApart returns the Terraform JSON of a stack that fill builds in an App of its own.
func (b *Builder) SynthesizeApart(fill func(cdktf.TerraformStack) error) (map[string]any, error) {
	app, err := NewApp(AppOptions{Dir: b.Stack.Dir})
	if err != nil {
		return nil, err
	}
	defer app.Close()
	const name = "module"
	if err := fill(cdktf.NewTerraformStack(app.App, new(name))); err != nil {
		return nil, err
	}
	if _, err := app.Synth(); err != nil {
		return nil, err
	}
	dir := filepath.Join(app.Draft, "stacks", name)
	if entries, _ := os.ReadDir(dir); len(entries) > 1 {
		return nil, errors.New("the stack has assets or other files, which cannot travel with it")
	}
	return tf.Read(filepath.Join(dir, ConfigFile))
}

// ModelOf returns all that our constructs have put in a stack from NewStack.
func ModelOf(stack cdktf.TerraformStack) *plan.Stack { return stateOf(stack).model }

// DependOnStack makes cdktf deploy one stack after another, and lets objects move between them.
func DependOnStack(stack, first cdktf.TerraformStack) error {
	return Guard(func() error { stack.AddDependency(first); return nil })
}

// Reference returns what a resource's provider argument takes for a user's provider.
func (b *Builder) Reference(provider cdktf.TerraformProvider) (name, reference string, err error) {
	if isNil(provider) {
		return "", "", errors.New("holds nil")
	}
	name = *provider.TerraformResourceType()
	// Terraform would make do with an empty provider of that name, which may reach another cluster.
	if other := b.Construct.self().stack.otherStackOf(provider); other != "" {
		return "", "", fmt.Errorf("the %s provider belongs to the stack %s; make one in this stack", name, other)
	}
	if alias := provider.Alias(); alias != nil {
		return name, name + "." + *alias, nil
	}
	return name, name, nil
}

// otherStackOf returns the name of an element's stack, unless that is this one.
func (s *stackState) otherStackOf(element cdktf.TerraformElement) string {
	if stack := element.CdktfStack().Node(); states[stack] != s {
		return *stack.Id()
	}
	return ""
}

// Preview returns the Terraform template that text with tokens resolves to for now.
func (b *Builder) Preview(text string) string { return b.Stack.Resolve(text) }

// previewing keeps stacks that assemble side by side from calling jsii at once.
var previewing sync.Mutex

func (s *stackState) preview(text string) string {
	previewing.Lock()
	defer previewing.Unlock()
	resolved, _ := json.Marshal(s.resolve([]string{text}))
	return string(resolved)
}

func (a *appState) models() []*plan.Stack {
	models := make([]*plan.Stack, len(a.stacks))
	for i, stack := range a.stacks {
		models[i] = stack.model
	}
	return models
}

func (s *stackState) resolve(tokens []string) []any {
	if len(tokens) == 0 {
		return nil
	}
	resolved, _ := cdktf.Tokenization_Resolve(tokens, &cdktf.ResolveOptions{
		Scope: s.stack, Resolver: cdktf.NewDefaultTokenResolver(cdktf.NewStringConcat()),
	}).([]any)
	return resolved
}
