package source

import (
	"crypto/sha256"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// kustomization is a finished build. Stacks share its documents, and must not change them.
type kustomization struct {
	inputs    inputs
	documents []yamldoc.Document
	// bytes is the size of the documents as JSON.
	bytes int
}

// inputs holds a digest of each file that kustomize read.
type inputs map[string][sha256.Size]byte

func (in inputs) unchangedIn(g *guard) bool {
	for file, digest := range in {
		if content, err := g.read(file); err != nil || sha256.Sum256(content) != digest {
			return false
		}
	}
	return true
}

var (
	// kustomize keeps its schema in package variables.
	kustomizeMutex sync.Mutex
	// kustomizations is keyed by the real folder, and the name by which the user knows it.
	kustomizations = newCache[[2]string, kustomization]()
)

// build runs the kustomization in a folder, unless it has done so on the same files.
func build(t tree, folder string) ([]yamldoc.Document, error) {
	kustomizeMutex.Lock()
	defer kustomizeMutex.Unlock()
	guard, err := newGuard(t, folder)
	if err != nil {
		return nil, err
	}
	key := [2]string{guard.root, guard.name}
	earlier, found := kustomizations.get(key)
	if found && earlier.inputs.unchangedIn(guard) {
		return earlier.documents, nil
	}
	resources, err := kustomize(guard)
	if err != nil {
		return nil, err
	}
	built, err := collect(guard, resources)
	if err != nil {
		return nil, err
	}
	kustomizations.add(key, built, built.bytes)
	return built.documents, nil
}

var notYAML = regexp.MustCompile(`MalformedYAML|unknown anchor|unable to parse SM or JSON patch`)

func kustomize(guard *guard) ([]*resource.Resource, error) {
	building.Store(guard)
	defer building.Store(nil)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guard, guard.root)
	switch {
	case guard.problems != nil:
		return nil, guard.problems
	case err != nil && guard.malformed != nil && notYAML.MatchString(err.Error()):
		return nil, guard.malformed
	case err != nil:
		return nil, problem.InFile(guard.kustomization, "%s", strings.ReplaceAll(err.Error(), guard.root, guard.name))
	case built.Size() == 0:
		return nil, problem.InFile(guard.kustomization, "builds no objects")
	}
	return built.Resources(), nil
}

// collect makes documents of what kustomize built.
func collect(guard *guard, resources []*resource.Resource) (kustomization, error) {
	built := kustomization{inputs: guard.inputs}
	for _, r := range resources {
		encoded, err := r.MarshalJSON()
		if err != nil {
			return built, problem.InFile(guard.origin(r), "%v", err)
		}
		parsed, err := yamldoc.Parse(guard.kustomization.File, string(encoded), yamldoc.Options{})
		if err != nil {
			return built, err
		}
		document := yamldoc.Document{Data: parsed[0].Data, Position: guard.origin(r), Sealed: guard.sealed}
		if guard.sawPlaceholder {
			document.Data = yamldoc.MarkPlaceholders(document.Data, r.YNode())
			document.HasPlaceholder = true
		}
		built.documents = append(built.documents, document)
		built.bytes += len(encoded)
	}
	return built, nil
}
