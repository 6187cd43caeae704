// Package manifest reads Kubernetes objects from files, folders, kustomizations, URLs, charts and Go values, as
// manifestset does.
package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"reflect"
	"strconv"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Input says what to read. Its problems are recorded under the fields sources, exclude and vars.
type Input struct {
	// Sources must each hold an object. A file that several of them match is read once.
	Sources []Source
	// Exclude holds globs of files and folders to leave out. One with no slash matches a name at any depth.
	Exclude []string
	// Vars are put in for ${name}. Each must be used.
	Vars map[string]Var
	// Changes, which may be nil, are given the variables too. They are not applied.
	Changes *Changes
}

// Source is one place that objects come from. Set one field, or FS with Path.
type Source struct {
	// Path is a file, a folder or a ** glob. A folder with a kustomization is built.
	Path string
	// URL serves a file, which is pinned in fluxstack.lock.
	URL string
	// Inline is YAML text, which may hold cdktf tokens.
	Inline string
	// Chart is rendered. Each of its objects must then pass Object.CheckRendered.
	Chart *Chart
	// FS is where Path is looked up. An empty Path is all of it.
	FS fs.FS
	// Objects are Kubernetes' typed objects, unstructured ones, or maps.
	Objects []any
}

func (s Source) hasFiles() bool { return s.Path != "" || s.FS != nil }

// Read returns the objects that it can read, with Lists opened, and records a problem for all else. It does not check
// them: kube.CheckIdentity and kube.Check do. Stacks share their bodies, so change one only by kube.Map's methods.
func Read(b *kit.Builder, input Input) []*Object {
	vars := variables{}
	for name, v := range input.Vars {
		vars[name] = &variable{Var: v}
	}
	documents := readSources(b, input)
	found := make([]*Object, 0, len(documents))
	for i := range documents {
		document := &documents[i]
		whole := &Object{document: document, locator: sync.OnceValue(document.Locator)}
		found = open(b, found, whole, vars.putIn(b, document))
	}
	if len(vars) > 0 {
		rehash(b, found, vars)
	}
	for i, s := range input.Sources {
		if s.Chart != nil {
			found = append(found, readChart(b, s.Chart, vars, fmt.Sprintf("sources.%d.chart", i))...)
		}
	}
	input.Changes.read(b, vars)
	vars.checkUsed(b)
	return found
}

func readSources(b *kit.Builder, input Input) (documents []yamldoc.Document) {
	for _, pattern := range input.Exclude {
		if !doublestar.ValidatePattern(pattern) {
			b.Problems.Field("exclude", "%s is not a valid glob", pattern)
		}
	}
	finder := &source.Finder{Dir: b.Dir(), Exclude: input.Exclude}
	for i, s := range input.Sources {
		field := "sources." + strconv.Itoa(i)
		isOne := b.Problems.ExactlyOne(field, map[string]bool{
			"path": s.hasFiles(), "url": s.URL != "", "inline": s.Inline != "", "objects": s.Objects != nil,
			"chart": s.Chart != nil,
		})
		if !isOne || s.Chart != nil {
			continue
		}
		read, err := s.read(b, finder, field)
		b.Problems.Add(field, err)
		// The finder judges files itself, as an earlier source may have taken them all.
		if err == nil && len(read) == 0 && !s.hasFiles() {
			b.Problems.Field(field, "%s holds no objects", cmp.Or(s.URL, "it"))
		}
		documents = append(documents, read...)
	}
	return documents
}

func (s Source) read(b *kit.Builder, finder *source.Finder, field string) ([]yamldoc.Document, error) {
	switch {
	case s.FS != nil:
		return finder.FS(s.FS, cmp.Or(s.Path, "."))
	case s.Path != "":
		return finder.Disk(s.Path)
	case s.URL != "":
		content, err := b.Download(s.URL)
		if err != nil {
			return nil, err
		}
		return source.Parse(s.URL, content)
	case s.Inline != "":
		name := fmt.Sprintf("%s (%s)", b.Label, field)
		text, err := yamldoc.Text(name, []byte(s.Inline))
		if err != nil {
			return nil, err
		}
		return yamldoc.Parse(name, text, yamldoc.Options{Tokens: true, Placeholders: true})
	}
	documents := make([]yamldoc.Document, len(s.Objects))
	for i, object := range s.Objects {
		position := problem.Position{File: fmt.Sprintf("%s (%s.objects.%d)", b.Label, field, i)}
		documents[i] = yamldoc.Document{Data: withKind(b.Map(field, object), object), Position: position}
	}
	return documents, nil
}

// withKind fills in what Kubernetes' typed objects usually leave blank.
func withKind(body map[string]any, object any) map[string]any {
	// Only a pointer to a typed object has its methods.
	if v := reflect.ValueOf(object); v.Kind() == reflect.Struct {
		object = reflect.New(v.Type()).Interface()
	}
	if typed, isTyped := object.(runtime.Object); isTyped && body != nil && body["kind"] == nil {
		if kinds, _, err := scheme.Scheme.ObjectKinds(typed); err == nil {
			body["apiVersion"], body["kind"] = kinds[0].ToAPIVersionAndKind()
		}
	}
	return body
}
