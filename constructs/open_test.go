package constructs_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const module = "github.com/fluxstack/fluxstack/"

// isClosed reports whether a package of ours is out of reach, or not meant, for another module.
func isClosed(path string) bool {
	inner, isOurs := strings.CutPrefix(path, module)
	return isOurs && (strings.HasPrefix(inner, "dev/") || slices.Contains(strings.Split(inner, "/"), "internal"))
}

// list returns the words that go list prints for each package, by its path.
func list(t *testing.T, format string, args ...string) map[string][]string {
	// go test does not see what go list reads, and would keep a result after those files have changed.
	for _, dir := range []string{".", "../stacks", "../synthtest"} {
		testkit.OK(t, filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	command := exec.Command("go", append([]string{"list", "-f", "{{.ImportPath}} " + format}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	testkit.OK(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func TestTheBuiltInConstructsUseOnlyWhatOthersCan(t *testing.T) {
	packages := list(t, `{{join .Imports " "}}`, "./...")
	if packages[module+"constructs/flux"] == nil {
		t.Fatal("flux is not among the packages")
	}
	for path, imports := range packages {
		if strings.HasPrefix(path+"/", module+"constructs/kit/") {
			continue
		}
		for _, imported := range imports {
			if isClosed(imported) {
				t.Errorf("%s imports %s; export what it needs from the kit", path, imported)
			}
		}
	}
}

func TestNoInternalTypeShowsInAPublicPackage(t *testing.T) {
	compiled := list(t, "{{.Export}}", "-export", "./...", "../stacks", "../synthtest")
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.Join(compiled[path], " "))
	})
	for path, file := range compiled {
		if len(file) == 0 || isClosed(path) {
			continue
		}
		public, err := packages.Import(path)
		testkit.OK(t, err)
		for _, name := range public.Scope().Names() {
			if token.IsExported(name) {
				w := walk{t: t, from: public, shown: path + "." + name, seen: map[types.Type]bool{}}
				w.visit(public.Scope().Lookup(name).Type())
			}
		}
	}
}

// walk follows all that a user can reach from one exported name.
type walk struct {
	t     *testing.T
	from  *types.Package
	shown string
	seen  map[types.Type]bool
}

func (w walk) visit(reached types.Type) {
	if w.seen[reached] {
		return
	}
	w.seen[reached] = true
	switch v := reached.(type) {
	case *types.Alias:
		w.check(v.Obj())
		w.visit(v.Rhs())
	case *types.Named:
		w.check(v.Obj())
		for argument := range v.TypeArgs().Types() {
			w.visit(argument)
		}
		// Another package's types have their own turn.
		if v.Obj().Pkg() == w.from {
			w.visit(v.Underlying())
			w.visitMethods(types.NewPointer(v))
		}
	case *types.TypeParam:
		w.visit(v.Constraint())
	case *types.Interface:
		w.visitMethods(v)
	case *types.Struct:
		for field := range v.Fields() {
			if field.Exported() || field.Embedded() {
				w.visit(field.Type())
			}
		}
	case *types.Signature:
		for _, variable := range slices.AppendSeq(slices.Collect(v.Params().Variables()), v.Results().Variables()) {
			w.visit(variable.Type())
		}
	case *types.Map:
		w.visit(v.Key())
		w.visit(v.Elem())
	case interface{ Elem() types.Type }:
		w.visit(v.Elem())
	}
}

func (w walk) visitMethods(of types.Type) {
	for method := range types.NewMethodSet(of).Methods() {
		if method.Obj().Exported() {
			w.visit(method.Type())
		}
	}
}

func (w walk) check(name *types.TypeName) {
	if name.Pkg() != nil && isClosed(name.Pkg().Path()) {
		w.t.Errorf("%s shows %s.%s", w.shown, name.Pkg().Path(), name.Name())
	}
}
