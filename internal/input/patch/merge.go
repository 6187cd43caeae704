package patch

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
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
	if fault := checkKeys(object, map[string]any(m), nil); fault != nil {
		return nil, fault
	}
	roomy, clash := makeRoom(map[string]any(object), map[string]any(m), nil)
	node, err := source.StrategicMerge(toNode(roomy), toNode(map[string]any(m)))
	switch {
	case err != nil && clash != nil:
		return nil, clash
	case err != nil:
		// The rest prints the object, which may be a Secret.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, faultAt(nil, "%s", strings.TrimSuffix(cause, ": node contents:"))
	case node == nil:
		return nil, nil
	}
	patched, _ := fromNode(node).(map[string]any)
	return m.settle(object, patched)
}

// checkKeys refuses an item that cannot be paired with the object's, such as a container with no name. kustomize would
// lose it, or the rest of the list, without a word.
func checkKeys(object kube.Map, patch any, path []string) *kube.Fault {
	key := ""
	if _, isList := patch.([]any); isList {
		key = source.MergeKey(object.String("apiVersion"), object.String("kind"), path)
	}
	for step, child := range jsondata.Children(patch) {
		below := append(slices.Clip(path), step)
		fields, _ := child.(map[string]any)
		isDirective := len(fields) == 1 && fields["$patch"] != nil
		if key != "" && fields[key] == nil && !isDirective {
			return faultAt(below, "%s needs %s, by which the list is merged", kube.PathText(below), key)
		}
		if fault := checkKeys(object, child, below); fault != nil {
			return fault
		}
	}
	return nil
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

// makeRoom lets a value that only Terraform knows replace a map or a list, which kustomize would take for a string
// in the wrong place. It also returns the first place where the two do differ in shape.
func makeRoom(data, patch any, path []string) (roomy any, clash *kube.Fault) {
	switch {
	case data == nil || patch == nil:
		return data, nil
	case isValue(patch):
		return patch, nil
	case shapeOf(data) != shapeOf(patch) && isValue(data):
		return data, faultAt(path, "%s is known only to Terraform, so nothing can be merged into it", kube.PathText(path))
	case shapeOf(data) != shapeOf(patch):
		return data, new(kube.Mistyped(path, patch, shapeOf(data)))
	}
	for step, over := range jsondata.Children(patch) {
		if own, found := counterstep(patch, data, step); found {
			child, _ := jsondata.Child(data, own)
			child, fault := makeRoom(child, over, append(slices.Clip(path), step))
			data, clash = withChild(data, own, child), cmp.Or(clash, fault)
		}
	}
	return data, clash
}

func withChild(data any, step string, child any) any {
	if fields, isMap := data.(map[string]any); isMap {
		return map[string]any(kube.Map(fields).With(child, step))
	}
	items := slices.Clone(data.([]any))
	index, _ := strconv.Atoi(step)
	items[index] = child
	return items
}

func isValue(data any) bool {
	text, _ := data.(string)
	return expr.IsValue(text)
}

func shapeOf(data any) string {
	switch data.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	}
	return "a single value"
}
