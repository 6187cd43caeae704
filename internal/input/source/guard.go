package source

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// guard is the file system that kustomize sees. It holds files to the same rules as all our others.
type guard struct {
	filesys.FileSystem
	root, name string
	onDisk     bool
	// kustomizations holds the real path of each, and kustomization is the place of the first.
	kustomizations map[string]bool
	kustomization  problem.Position
	problems       problem.List
	// malformed says more plainly than kustomize why a file is not YAML, should kustomize need it to be.
	malformed      problem.List
	sawPlaceholder bool
	inputs         inputs
	// origins lists where objects of each kind were first written.
	origins map[kube.GroupKind][]kube.Object
	// sealed holds all that SOPS encrypted, since a patch may bring a value from any of it.
	sealed []yamldoc.Sealed
}

func newGuard(t tree, folder string) (*guard, error) {
	g := &guard{
		name: path.Join(t.name, folder), onDisk: t.onDisk != "",
		kustomizations: map[string]bool{}, inputs: inputs{}, origins: map[kube.GroupKind][]kube.Object{},
	}
	if g.onDisk {
		root, err := filepath.EvalSymlinks(filepath.Join(t.onDisk, folder))
		g.FileSystem, g.root = filesys.MakeFsOnDisk(), root
		return g, err
	}
	g.FileSystem, g.root = filesys.MakeFsInMemory(), path.Join("/", folder)
	return g, fs.WalkDir(t, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(t, name)
		if err != nil {
			return err
		}
		return g.WriteFile("/"+name, content)
	})
}

// kustomizeAliasBytes is lower than our own limit, since kustomize takes some 2 KB of memory for each node.
const kustomizeAliasBytes = 1 << 20

// CleanedAbs resolves links, after which a kustomization may have any name.
func (g *guard) CleanedAbs(file string) (filesys.ConfirmedDir, string, error) {
	dir, base, err := g.FileSystem.CleanedAbs(file)
	if err == nil && isKustomization(filepath.ToSlash(file)) {
		g.kustomizations[dir.Join(base)] = true
	}
	return dir, base, err
}

// nameOf returns the path by which the user knows a file.
func (g *guard) nameOf(file string) string {
	relative, _ := filepath.Rel(g.root, file)
	return path.Join(g.name, filepath.ToSlash(relative))
}

// read refuses a file past the size limit before it reads any of it.
func (g *guard) read(file string) ([]byte, error) {
	if g.onDisk {
		return yamldoc.ReadBytes(g.nameOf(file), file)
	}
	return g.FileSystem.ReadFile(file)
}

// ReadFile checks every file alike, since kustomize may take any of them for YAML, whatever its name.
func (g *guard) ReadFile(file string) ([]byte, error) {
	content, err := g.read(file)
	if err == nil {
		g.inputs[file] = sha256.Sum256(content)
		err = g.check(file, content)
	}
	// Other errors are kustomize's to judge: it tries each entry as a file, and then as a folder.
	if refusal, refused := errors.AsType[problem.List](err); refused {
		g.problems = append(g.problems, refusal...)
	}
	return content, err
}

func (g *guard) check(file string, content []byte) error {
	name := g.nameOf(file)
	if err := yamldoc.CheckReadable(name, content); err != nil {
		return err
	}
	if err := yamldoc.CheckLimits(name, content, kustomizeAliasBytes); err != nil {
		return err
	}
	if g.kustomizations[file] {
		if err := g.checkKustomization(name, content); err != nil {
			return err
		}
	}
	if isManifest(name) || yamldoc.IsSOPS(content) {
		// The file may be a generator's input or a patch, so kustomize judges it, not we.
		documents, err := Parse(name, content)
		g.malformed.Add("", err)
		for _, document := range documents {
			g.sawPlaceholder = g.sawPlaceholder || document.HasPlaceholder
			g.sealed = append(g.sealed, document.Sealed...)
			body, _ := document.Data.(map[string]any)
			o := kube.NewObject(body, document.Position)
			g.origins[o.GroupKind] = append(g.origins[o.GroupKind], o)
		}
	}
	return nil
}

func (g *guard) checkKustomization(name string, content []byte) error {
	if g.kustomization.File == "" {
		g.kustomization = problem.Position{File: name, Line: 1}
	}
	documents, err := Parse(name, content)
	if err != nil || len(documents) == 0 {
		return err
	}
	if err := new(types.Kustomization).Unmarshal(content); err != nil {
		return problem.InFile(documents[0].Position, "%v", err)
	}
	return refuseRepositories(documents[0])
}

// origin finds where a built object was written. Prefixes and suffixes may have changed its name.
func (g *guard) origin(r *resource.Resource) problem.Position {
	position, longest := g.kustomization, 0
	name := r.GetName()
	for _, o := range g.origins[kube.GroupKind{Group: r.GetGvk().Group, Kind: r.GetKind()}] {
		if len(o.Name) > longest && strings.Contains(name, o.Name) {
			position, longest = o.Position, len(o.Name)
		}
	}
	return position
}
