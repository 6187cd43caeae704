package source

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/problem"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

// guard is the file system that kustomize sees. It holds files to the same rules as all our others, and
// stops kustomize from fetching anything that the lock file does not pin.
type guard struct {
	filesys.FileSystem
	root, name    string
	kustomization problem.Position
	problems      problem.List
	// malformed says more plainly than kustomize why a file is not YAML, should kustomize need it to be.
	malformed      problem.List
	sawPlaceholder bool
	inputs         inputs
	// origins lists where objects of each kind were first written.
	origins map[kube.GroupKind][]kube.Object
}

func newGuard(t tree, folder string) (*guard, error) {
	g := &guard{name: path.Join(t.name, folder), inputs: inputs{}, origins: map[kube.GroupKind][]kube.Object{}}
	if t.onDisk != "" {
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

func (g *guard) ReadFile(file string) ([]byte, error) {
	content, err := g.FileSystem.ReadFile(file)
	if err != nil {
		return nil, err
	}
	g.inputs[file] = sha256.Sum256(content)
	relative, _ := filepath.Rel(g.root, file)
	name := path.Join(g.name, filepath.ToSlash(relative))
	if err = yamldoc.CheckReadable(name, content); err == nil && isKustomization(name) {
		err = g.checkKustomization(name, content)
	}
	if err != nil {
		g.problems.Add("", err)
		return nil, err
	}
	if isManifest(name) {
		// The file may be a generator's input or a patch, so kustomize judges it, not we.
		documents, err := Parse(name, content)
		if err != nil && strings.Contains(err.Error(), "the limit of") {
			g.problems.Add("", err)
			return nil, err
		}
		g.malformed.Add("", err)
		for _, document := range documents {
			g.sawPlaceholder = g.sawPlaceholder || document.HasPlaceholder
			body, _ := document.Data.(map[string]any)
			o := kube.NewObject(body, document.Position)
			g.origins[o.GroupKind] = append(g.origins[o.GroupKind], o)
		}
	}
	return content, nil
}

var remoteReference = regexp.MustCompile(`^(\w[\w+.-]*://|git::|[\w.-]+@[\w.-]+:|github\.com[/:])`)

func (g *guard) checkKustomization(name string, content []byte) error {
	if g.kustomization.File == "" {
		g.kustomization = problem.Position{File: name, Line: 1}
	}
	documents, err := Parse(name, content)
	if err != nil || len(documents) == 0 {
		return err
	}
	var k types.Kustomization
	if err := k.Unmarshal(content); err != nil {
		return problem.InFile(documents[0].Position, "%v", err)
	}
	k.FixKustomization()
	references := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, k.Generators, k.Transformers, k.Validators, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // published installs still use it
		references = append(references, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // as above
		references = append(references, string(patch))
	}
	for _, replacement := range k.Replacements {
		references = append(references, replacement.Path)
	}
	generators := make([]types.KvPairSources, 0, len(k.ConfigMapGenerator)+len(k.SecretGenerator))
	for _, generator := range k.ConfigMapGenerator {
		generators = append(generators, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		generators = append(generators, generator.KvPairSources)
	}
	for _, generator := range generators {
		for _, file := range slices.Concat(generator.FileSources, generator.EnvSources) {
			references = append(references, file, file[strings.IndexByte(file, '=')+1:])
		}
	}
	if i := slices.IndexFunc(references, remoteReference.MatchString); i >= 0 {
		above, _, _ := strings.Cut(string(content), references[i])
		position := problem.Position{File: name, Line: 1 + strings.Count(above, "\n")}
		return problem.InFile(position, "%s is remote and cannot be pinned; keep a copy in the project, or list its URL as a source", references[i])
	}
	return nil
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
