package manifestset

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// manifest is an object, and the way back to its lines.
type manifest struct {
	kube.Object
	document *yamldoc.Document
	// path leads from the document to the object, through any Lists.
	path   []string
	locate func() func(path ...string) problem.Position
}

func (m *manifest) positionOf(path []string) problem.Position {
	return m.locate()(slices.Concat(m.path, path)...)
}

func readSources(b *kit.Builder, config Config) (documents []yamldoc.Document) {
	if len(config.Sources) == 0 {
		b.Problems.Field("sources", "is required; an empty set would plan to delete everything")
	}
	for _, pattern := range config.Exclude {
		if !doublestar.ValidatePattern(pattern) {
			b.Problems.Field("exclude", "%s is not a valid glob", pattern)
		}
	}
	finder := &source.Finder{Dir: b.Dir(), Exclude: config.Exclude}
	for i, s := range config.Sources {
		field := "sources." + strconv.Itoa(i)
		if b.Problems.ExactlyOne(field, map[string]bool{"path": s.Path != "" || s.FS != nil, "url": s.URL != "", "inline": s.Inline != "", "objects": s.Objects != nil}) {
			read, err := s.read(b, finder, field)
			b.Problems.Add(field, err)
			documents = append(documents, read...)
		}
	}
	return documents
}

func (s Source) read(b *kit.Builder, finder *source.Finder, field string) (documents []yamldoc.Document, err error) {
	name := fmt.Sprintf("%s (%s)", b.Label, field)
	switch {
	case s.FS != nil:
		return finder.FS(s.FS, cmp.Or(s.Path, "."))
	case s.Path != "":
		return finder.Disk(s.Path)
	case s.URL != "":
		var content []byte
		if content, err = b.Download(s.URL); err == nil {
			documents, err = source.Parse(s.URL, content)
		}
	case s.Inline != "":
		var text string
		if text, err = yamldoc.Text(name, []byte(s.Inline)); err == nil {
			documents, err = yamldoc.Parse(name, text, yamldoc.Options{Tokens: true, Placeholders: true})
		}
	}
	for i, object := range s.Objects {
		body := withKind(b.Map(field, object), object)
		documents = append(documents, yamldoc.Document{Data: body, Position: problem.Position{File: fmt.Sprintf("%s (%s.objects.%d)", b.Label, field, i)}})
	}
	if err == nil && len(documents) == 0 {
		err = fmt.Errorf("%s holds no objects", cmp.Or(s.URL, "it"))
	}
	return documents, err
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

// manifests puts in the variables, and opens Lists.
func manifests(b *kit.Builder, documents []yamldoc.Document, vars variables) []*manifest {
	found := make([]*manifest, 0, len(documents))
	for i := range documents {
		document := &documents[i]
		data := document.Data
		if len(vars) > 0 || document.HasPlaceholder {
			data = vars.substitute(data, func(key string) {
				b.Problems.At(document.Position, "the variables make the key %s appear twice", expr.Plain(key))
			})
		}
		found = open(b, found, &manifest{document: document, locate: sync.OnceValue(document.Locator)}, data)
	}
	if len(vars) > 0 {
		rehash(b, found, vars)
	}
	// After a fault, the variable may be used in what could not be read.
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if !vars[name].used && !slices.ContainsFunc(b.Problems, func(p problem.Problem) bool { return !strings.HasPrefix(p.Field, "vars.") }) {
			b.Problems.Field("vars."+name, "no source holds ${%s}", name)
		}
	}
	return found
}

func open(b *kit.Builder, found []*manifest, m *manifest, data any) []*manifest {
	position := m.document.Position
	if m.path != nil {
		position = m.positionOf(nil)
	}
	body, isMap := data.(map[string]any)
	if !isMap {
		b.Problems.At(position, "is a list or plain text, not a Kubernetes object")
		return found
	}
	m.Object = kube.NewObject(body, position)
	if _, hasItems := body["items"]; !hasItems || !strings.HasSuffix(m.Kind, "List") || m.Name != "" {
		return append(found, m)
	}
	items, isList := body["items"].([]any)
	if !isList && body["items"] != nil {
		b.Problems.At(m.positionOf([]string{"items"}), "items must be a list")
	}
	for i, item := range items {
		// The server leaves the kind off the items of a typed list.
		if fields, _ := item.(map[string]any); fields != nil && fields["kind"] == nil && m.Kind != "List" {
			item = map[string]any(kube.Map(fields).With(strings.TrimSuffix(m.Kind, "List"), "kind").With(body["apiVersion"], "apiVersion"))
		}
		found = open(b, found, &manifest{document: m.document, locate: m.locate, path: append(slices.Clip(m.path), "items", strconv.Itoa(i))}, item)
	}
	return found
}
