// Package synthtest synthesizes stacks inside go test, and checks what they hold. It is safe under t.Parallel,
// as long as all cdktf calls happen inside the functions passed to it.
package synthtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Stack is a synthesized stack.
type Stack struct {
	// Name is the stack's name.
	Name string

	t     testing.TB
	plan  declared
	tree  kube.Map
	files map[string][]byte
	// dir is where the stack would be in cdktf.out, which its relative paths start from.
	dir string
}

// jsii's runtime serves one goroutine at a time.
var runtimeMutex sync.Mutex

const stackName = "test"

// Synth synthesizes one stack that fill adds to, and ends the test if that fails.
func Synth(t testing.TB, fill func(cdktf.TerraformStack) error) *Stack {
	t.Helper()
	return App(t, inStack(fill))[stackName]
}

// Snapshot is Synth, then Stack.Snapshot.
func Snapshot(t testing.TB, fill func(cdktf.TerraformStack) error) {
	t.Helper()
	Synth(t, fill).Snapshot()
}

// App synthesizes all the stacks that build adds, and returns them by name. It ends the test if that fails.
func App(t testing.TB, build func(cdktf.App) error) map[string]*Stack {
	t.Helper()
	stacks, err := synthesize(t, build)
	if err != nil {
		t.Fatalf("synthesis failed:\n%v", err)
	}
	return stacks
}

// Error returns what keeps a stack from being synthesized, or nil, for tests of refusals.
func Error(fill func(cdktf.TerraformStack) error) error {
	_, err := synthesize(nil, inStack(fill))
	return err
}

func inStack(fill func(cdktf.TerraformStack) error) func(cdktf.App) error {
	return func(app cdktf.App) error {
		stack, err := cdk.NewStack(app, stackName, "", nil)
		if err != nil {
			return err
		}
		return fill(stack)
	}
}

func synthesize(t testing.TB, build func(cdktf.App) error) (map[string]*Stack, error) {
	runtimeMutex.Lock()
	defer runtimeMutex.Unlock()
	outdir, err := filepath.Abs("cdktf.out")
	if err != nil {
		return nil, err
	}
	app, err := cdk.NewApp(cdk.AppOptions{Outdir: outdir, LockMode: remote.Offline, IgnoresKubeconfig: true})
	if err != nil {
		return nil, err
	}
	defer app.Close()
	if err := cdk.Guard(func() error { return build(app.App) }); err != nil {
		return nil, err
	}
	assembled, err := app.Synth()
	if err != nil {
		return nil, err
	}
	names, err := app.StackNames()
	if err != nil {
		return nil, err
	}
	stacks := map[string]*Stack{}
	for _, name := range names {
		stack := &Stack{Name: name, t: t, plan: declaredIn(assembled, name), dir: filepath.Join(outdir, "stacks", name)}
		if err := stack.read(filepath.Join(app.Draft, "stacks", name)); err != nil {
			return nil, err
		}
		stacks[name] = stack
	}
	return stacks, nil
}

func (s *Stack) read(dir string) error {
	tree, err := tfdoc.Read(filepath.Join(dir, cdk.ConfigFile))
	if err != nil {
		return err
	}
	s.tree, s.files = tree, map[string][]byte{}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		s.files[name], err = os.ReadFile(filepath.Join(dir, name))
		return err
	})
}

// JSON returns the stack's cdk.tf.json.
func (s *Stack) JSON() string { return string(s.files[cdk.ConfigFile]) }

// Write writes the stack into a folder, where Terraform can run it. Relative paths still reach the project.
// It builds fluxstack's provider for this machine, if the stack requires it.
func (s *Stack) Write(dir string) {
	s.t.Helper()
	tree := s.tree
	if way, refers := tree.Get("locals", tfdoc.ProjectLocal).(string); refers {
		tree = tree.With(filepath.ToSlash(filepath.Join(s.dir, way)), "locals", tfdoc.ProjectLocal)
	}
	if tree.Map("terraform", "backend", "local") != nil {
		// The project's real state is not for tests to touch.
		tree = tree.With(map[string]any{"local": map[string]any{}}, "terraform", "backend")
	}
	s.check(tfdoc.Clear(dir))
	for name, content := range s.files {
		s.check(files.Write(filepath.Join(dir, name), content, files.Private|s.plan.document.Files[name].Mode&0o100))
	}
	s.check(files.Stream(filepath.Join(dir, cdk.ConfigFile), files.Public, func(out *os.File) error {
		return tfdoc.Write(out, tree)
	}))
	// Without the backend, which could ask for another platform.
	required := tree.Map("terraform").Without("cloud").Without("backend")
	shipment, err := delivery.Prepare(delivery.Stack{Dir: dir, Terraform: required})
	s.check(err)
	s.check(shipment.Commit())
}

func (s *Stack) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("stack %s: %v", s.Name, err)
	}
}
