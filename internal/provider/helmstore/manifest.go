package helmstore

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// separator leaves each document its last line ends, which may be part of a block of text.
var separator = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?\n`)

func (c Content) documents() []string { return separator.Split(c.String("manifest"), -1) }

func objectsIn(document string) ([]kube.Map, error) {
	var body map[string]any
	if err := yaml.Unmarshal([]byte(document), &body); err != nil || body == nil {
		return nil, err
	}
	if _, hasItems := body["items"]; hasItems && strings.HasSuffix(kube.Map(body).String("kind"), "List") {
		return kube.Map(body).Maps("items"), nil
	}
	return []kube.Map{body}, nil
}

// Objects returns the manifest's objects, in the order in which Helm applies them. Hooks are not among them.
func (c Content) Objects() (objects []kube.Map, err error) {
	for _, document := range c.documents() {
		found, err := objectsIn(document)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// Edited returns the content with each object as edit returns it, and without those for which it returns nil.
func (c Content) Edited(edit func(kube.Map) kube.Map) (content kube.Map, changed bool, err error) {
	var documents []string
	for _, document := range c.documents() {
		objects, err := objectsIn(document)
		if err != nil {
			return nil, false, err
		}
		var edited []kube.Map
		for _, object := range objects {
			if result := edit(object); result != nil {
				edited = append(edited, result)
			}
		}
		if reflect.DeepEqual(edited, objects) {
			documents = append(documents, document)
			continue
		}
		changed = true
		for _, object := range edited {
			encoded, _ := json.Marshal(object) // it was decoded from YAML, as JSON is
			documents = append(documents, string(encoded)+"\n")
		}
	}
	return c.With(strings.Join(documents, "---\n"), "manifest"), changed, nil
}
