package patch

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/source"
)

// merge is a strategic merge patch.
type merge map[string]any

var identity = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

func (m merge) Apply(object kube.Map) (kube.Map, *kube.Fault) {
	// kustomize would ignore these, and so hide a wrong match or a rename that does not happen.
	for _, path := range identity {
		if value, isSet := jsondata.At(map[string]any(m), path...); isSet && !reflect.DeepEqual(value, object.Get(path...)) {
			return nil, faultAt(path, "a strategic merge patch cannot change %s; leave it out, or use a JSON patch",
				kube.PathText(path))
		}
	}
	p := pairing{apiVersion: object.String("apiVersion"), kind: object.String("kind")}
	data, patch := p.pair(map[string]any(object), map[string]any(m), nil)
	if p.fault != nil {
		return nil, p.fault
	}
	var c codec
	node, err := source.StrategicMerge(c.toNode(data), c.toNode(patch))
	if err != nil {
		// The rest prints the object, which may be a Secret.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, faultAt(nil, "%s", strings.TrimSuffix(cause, ": node contents:"))
	}
	if node == nil {
		return nil, nil
	}
	patched, _ := c.fromNode(node).(map[string]any)
	return m.settle(object, patched)
}

// settle puts back the identity, which $patch: replace takes away, and refuses a directive that was not followed.
func (m merge) settle(object, patched kube.Map) (kube.Map, *kube.Fault) {
	for _, path := range identity {
		if value := object.Get(path...); value != nil {
			patched = patched.With(value, path...)
		}
	}
	for _, path := range directives(map[string]any(patched), nil) {
		if _, wasThere := Earlier(object, patched, path); !wasThere {
			return nil, faultAt(m.Origin(patched, path), "%s has no effect at %s; use a JSON patch",
				path[len(path)-1], cmp.Or(kube.PathText(path[:len(path)-1]), "the top"))
		}
	}
	return patched, nil
}

func (m merge) Origin(patched kube.Map, path []string) []string {
	return counterpart(map[string]any(patched), map[string]any(m), path)
}

var directive = regexp.MustCompile(`^\$(patch$|retainKeys$|setElementOrder/|deleteFromPrimitiveList/)`)

func directives(data any, path []string) (found [][]string) {
	for step, child := range jsondata.Children(data) {
		below := append(slices.Clip(path), step)
		if directive.MatchString(step) {
			found = append(found, below)
		} else {
			found = append(found, directives(child, below)...)
		}
	}
	return found
}
