package source

import (
	"crypto/sha256"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// kustomization is a finished build. Stacks share its documents, and must not change them.
type kustomization struct {
	inputs    inputs
	documents []yamldoc.Document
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
	kustomizations = map[[2]string]kustomization{}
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
	if earlier, built := kustomizations[key]; built && earlier.inputs.unchangedIn(guard) {
		return earlier.documents, nil
	}
	documents, err := kustomize(guard)
	if err == nil {
		kustomizations[key] = kustomization{guard.inputs, documents}
	}
	return documents, err
}

var notYAML = regexp.MustCompile(`MalformedYAML|unknown anchor|unable to parse SM or JSON patch`)

func kustomize(guard *guard) ([]yamldoc.Document, error) {
	building.Store(guard)
	defer building.Store(nil)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guard, guard.root)
	if guard.problems != nil {
		return nil, guard.problems
	} else if err != nil && guard.malformed != nil && notYAML.MatchString(err.Error()) {
		return nil, guard.malformed
	} else if err != nil {
		return nil, problem.InFile(guard.kustomization, "%s", strings.ReplaceAll(err.Error(), guard.root, guard.name))
	} else if built.Size() == 0 {
		return nil, problem.InFile(guard.kustomization, "builds no objects")
	}
	var documents []yamldoc.Document
	for _, r := range built.Resources() {
		encoded, err := r.MarshalJSON()
		if err != nil {
			return nil, problem.InFile(guard.origin(r), "%v", err)
		}
		parsed, err := yamldoc.Parse(guard.kustomization.File, string(encoded), yamldoc.Options{})
		if err != nil {
			return nil, err
		}
		data := parsed[0].Data
		if guard.sawPlaceholder {
			data = yamldoc.MarkPlaceholders(data, r.YNode())
		}
		documents = append(documents, yamldoc.Document{Data: data, HasPlaceholder: guard.sawPlaceholder, Position: guard.origin(r)})
	}
	return documents, nil
}
