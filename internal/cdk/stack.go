package cdk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// appState is our side of an App.
type appState struct {
	// dir is the default folder of relative paths, the lock file and local state.
	dir string
	// outdir is where the output will be used. The App may write it elsewhere first.
	outdir   string
	lockMode remote.Mode
	stores   map[string]*remote.Store
	// folders holds users' own Terraform, by the project's folder and the name in it.
	folders  map[[2]string]*tffolder.Folder
	stacks   []*Stack
	policies []scopedPolicy
	// leftOut names the stacks whose output stays as it is.
	leftOut []string
	// isSealed says that no code of the user's can reach the tree, so it needs no nodes for resources, and no reading.
	isSealed bool
	// modelled says that each stack's model is up to date.
	modelled bool
	// failures gathers what goes wrong inside callbacks. It is nil for an App that is not ours.
	failures *problem.List
	// advised keeps an App that is not ours from repeating its advice for each stack.
	advised     bool
	kubeconfigs apply.Kubeconfigs
}

// Stack is our side of a stack.
type Stack struct {
	Name string
	// Dir is what relative paths start from.
	Dir    string
	Remote *remote.Store
	// InState holds the references of providers that state uses, each with what to say if nothing declares it.
	InState map[string]problem.Problem

	app   *appState
	stack cdktf.TerraformStack
	place constructs.Node
	path  string
	// origin is empty unless a project file declares the stack.
	origin problem.Position
	// backend is nil unless the stack is from NewStack.
	backend *backend
	// nodes come in the order in which they were added.
	nodes []*Node
	// open lists those that still take members, the outer ones first.
	open []*Node
	// nodeAt works since jsii gives the same constructs.Node on every call.
	nodeAt    map[constructs.Node]*Node
	resources []*resource
	// misuse holds the faults of calls that return no error.
	misuse problem.List
	// isRead says that this synthesis has read the tree already.
	isRead bool

	// uses lists the references in the user's expressions.
	uses []use
	// locals holds the templates of a Go program's expressions, by address. joinedLocals adds those that stand for gates.
	locals, joinedLocals map[string]string

	// previews holds what Preview first said of each text.
	previews map[string]string
	// written is the plan that the last synthesis wrote.
	written    Assembled
	model      *plan.Stack
	nodeOfUnit map[*plan.Unit]*Node
	// faults are those found as the model was made.
	faults    problem.List
	assembled *plan.Assembly
	encoded   *tfdoc.Encoded
	// expressions holds what each token stands for, once the stack is written.
	expressions map[string]string
	// delivery is what decides which builds of our provider the stack gets.
	delivery delivery.Stack

	// isWriting is true while our synthesizer runs cdktf's.
	isWriting bool
	// wasVisited says that aspects have had their turn in this synthesis.
	wasVisited bool
	// showsArguments says that the nodes of resources answer with their part of shown.
	showsArguments bool
	shown          map[string]any
}

// stateKey is the type of the metadata in which an App carries our side of it.
const stateKey = "fluxstack"

func (a *appState) attachTo(app cdktf.App) { app.Node().AddMetadata(new(stateKey), a, nil) }

func appOf(scope constructs.IConstruct) *appState {
	app := cdktf.App_Of(scope)
	for _, entry := range *app.Node().Metadata() {
		if state, isOurs := entry.Data.(*appState); isOurs {
			return state
		}
	}
	dir, _ := os.Getwd()
	state := &appState{dir: dir, outdir: *app.Outdir(), kubeconfigs: apply.KubeconfigsOfEnvironment()}
	state.attachTo(app)
	return state
}

// KubeconfigsOf returns what the App of a scope takes for KUBECONFIG. A scope with no App is NewStack's to report.
func KubeconfigsOf(scope constructs.Construct) (kubeconfigs apply.Kubeconfigs) {
	_ = Guard(func() error {
		kubeconfigs = appOf(scope).kubeconfigs
		return nil
	})
	return kubeconfigs
}

// Kubeconfigs returns what the stack's App takes for KUBECONFIG.
func (s *Stack) Kubeconfigs() apply.Kubeconfigs { return s.app.kubeconfigs }

func (a *appState) store(dir string) *remote.Store {
	if a.stores == nil {
		a.stores = map[string]*remote.Store{}
	}
	if a.stores[dir] == nil {
		a.stores[dir] = remote.NewStore(dir)
		a.stores[dir].Mode = cmp.Or(a.lockMode, a.stores[dir].Mode)
	}
	return a.stores[dir]
}

// stackAround saves three calls to Node for each look-up. A construct never leaves its stack, and jsii holds it for good.
var stackAround sync.Map

// StackOf returns our side of a stack, or of the one that a construct is in.
func StackOf(construct constructs.IConstruct) *Stack {
	if known, found := stackAround.Load(construct); found {
		return known.(*Stack)
	}
	s := findStack(cdktf.TerraformStack_Of(construct))
	stackAround.Store(construct, s)
	return s
}

func findStack(stack cdktf.TerraformStack) *Stack {
	place := stack.Node()
	if hook, isHooked := place.TryFindChild(new(fragmentID)).(*fragment); isHooked {
		return hook.stack
	}
	app := appOf(stack)
	s := &Stack{
		Name: *place.Id(), Dir: app.dir, Remote: app.store(app.dir),
		app: app, stack: stack, place: place, path: *place.Path(), nodeAt: map[constructs.Node]*Node{},
		previews: map[string]string{}, locals: map[string]string{},
	}
	app.stacks = append(app.stacks, s)
	s.changed()
	s.hook()
	return s
}

// changed says that the App must be planned again. One stack's plan depends on what the others declare.
func (s *Stack) changed() { s.app.modelled = false }

// pathOf returns a construct's path below the stack.
func (s *Stack) pathOf(place constructs.Node) string {
	return strings.TrimPrefix(strings.TrimPrefix(*place.Path(), s.path), "/")
}

// Nodes lists our constructs in the stack.
func (s *Stack) Nodes() []*Node { return s.nodes }

// toProject returns the way from the stack's folder to the project's.
func (s *Stack) toProject() string {
	way, err := files.Relative(s.app.folderOf(s.Name), s.Dir)
	if err != nil {
		return s.Dir // on another drive
	}
	return way
}

// StateFile is the name of a stack's local state, as cdktf also spells it.
func StateFile(stack string) string { return "terraform." + stack + ".tfstate" }

// NewStack adds a stack whose paths start from dir, or with "" from the App's folder. backendAt takes the way
// from the stack's folder to that one. Without it, the state is a file there.
func NewStack(
	scope constructs.Construct, name, dir string, backendAt func(toProject string) Backend,
) (stack cdktf.TerraformStack, err error) {
	err = Guard(func() error {
		stack = cdktf.NewTerraformStack(scope, &name)
		s := StackOf(stack)
		if dir != "" {
			s.Dir, s.Remote = dir, s.app.store(dir)
		}
		way := s.toProject()
		s.backend = &backend{stack: stack, isDefault: backendAt == nil}
		if backendAt != nil {
			s.backend.Backend = backendAt(way)
		} else {
			// cdktf's own default is an absolute path, which ties the output to one machine.
			file := way + "/" + StateFile(name)
			s.backend.Backend = Backend{"local", map[string]any{"path": file, "workspace_dir": file + workspacesSuffix}}
		}
		cdktf.NewTerraformBackend_Override(s.backend, stack, new("@backend"), new("local"))
		return nil
	})
	return stack, err
}

// SynthesizeModule returns the Terraform JSON, with no backend, of a stack that fill builds in an App of its own.
func SynthesizeModule(dir string, fill func(cdktf.TerraformStack) error) ([]byte, error) {
	app, err := NewApp(AppOptions{Dir: dir})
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
	folder := filepath.Join(app.Draft, "stacks", name)
	if entries, _ := os.ReadDir(folder); len(entries) > 1 {
		return nil, errors.New("the stack has assets or other files, which cannot travel with it")
	}
	tree, err := tfdoc.Read(filepath.Join(folder, ConfigFile))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = tfdoc.Write(&text, kube.Map(tree).Without("//").Without("terraform", "backend").Without("terraform", "cloud"))
	return text.Bytes(), err
}

// DependOnStack makes cdktf deploy one stack after another, and lets objects move between them.
func DependOnStack(stack, first cdktf.TerraformStack) error {
	return Guard(func() error {
		stack.AddDependency(first)
		return nil
	})
}

// Reference returns what a resource's provider argument takes for a user's provider.
func (s *Stack) Reference(provider cdktf.TerraformProvider) (name, reference string, err error) {
	if IsNil(provider) {
		return "", "", errors.New("holds nil")
	}
	name = *provider.TerraformResourceType()
	// Terraform would make do with an empty provider of that name, which may reach another cluster.
	if other := provider.CdktfStack().Node(); other != s.place {
		return "", "", fmt.Errorf("the %s provider belongs to the stack %s; make one in this stack", name, *other.Id())
	}
	if alias := provider.Alias(); alias != nil {
		return name, name + "." + *alias, nil
	}
	return name, name, nil
}

// previewing keeps stacks that are planned side by side from calling jsii at once.
var previewing sync.Mutex

// Preview returns the Terraform template that text with tokens resolves to for now. It keeps to its first answer: cdktf
// respells another stack's token as it prepares, and the addresses of groups would then change between two plans.
func (s *Stack) Preview(text string) string {
	previewing.Lock()
	defer previewing.Unlock()
	if s.previews[text] == "" {
		resolved, _ := json.Marshal(s.resolve([]string{text}))
		s.previews[text] = string(resolved)
	}
	return s.previews[text]
}
