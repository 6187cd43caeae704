package patch

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// operation calls the library behind kustomize's JSON patches itself, since kustomize's filter rounds large numbers.
type operation struct {
	index  string
	fields kube.Map
}

// operands are what each operation needs beside op.
var operands = map[string][]string{
	"add": {"path", "value"}, "replace": {"path", "value"}, "test": {"path", "value"},
	"move": {"path", "from"}, "copy": {"path", "from"}, "remove": {"path"},
}

func parseOperations(items []any) (steps []Step, faults []kube.Fault) {
	for index, item := range jsondata.Children(items) {
		fields, _ := item.(map[string]any)
		o := operation{index: index, fields: fields}
		if fault := o.check(); fault != nil {
			faults = append(faults, *fault)
		}
		steps = append(steps, o)
	}
	return steps, faults
}

func (o operation) check() *kube.Fault {
	op, names := o.fields.String("op"), slices.Sorted(maps.Keys(operands))
	if operands[op] == nil {
		hint := ""
		if op != "" {
			hint = problem.Suggest(op, names)
		}
		return faultAt([]string{o.index, "op"}, "each item of a JSON patch needs op, one of %s%s",
			strings.Join(names, ", "), hint)
	}
	for _, key := range operands[op] {
		_, present := o.fields[key]
		pointer := o.fields.String(key)
		switch at := []string{o.index, key}; {
		case !present:
			return faultAt(at, "%s needs %s", op, key)
		case key == "value":
		case expr.Deferred(pointer):
			return faultAt(at, "%s must be known at synthesis", key)
		case !strings.HasPrefix(pointer, "/"):
			return faultAt(at, "%s must start with /, as in /spec/replicas", key)
		}
	}
	return nil
}

func (o operation) Apply(object kube.Map) (kube.Map, *kube.Fault) {
	op, at := o.fields.String("op"), []string{o.index}
	// The library panics on a test of a list that holds null.
	if op == "test" {
		if value, _ := jsondata.At(map[string]any(object), o.pointer("path")...); !reflect.DeepEqual(value, o.fields["value"]) {
			return nil, faultAt(at, "the test of %s fails", o.fields.String("path"))
		}
		return object, nil
	}
	// It would copy null from a field that is missing.
	if missing := firstMissing(object, o.pointer("from")); missing != "" {
		return nil, faultAt(at, "cannot %s %s: %s", op, o.fields.String("from"), missing)
	}
	patched, err := o.run(object)
	if err == nil {
		return patched, nil
	}
	needed := o.pointer("path")
	if op != "remove" && op != "replace" {
		needed = needed[:len(needed)-1]
	}
	return nil, faultAt(at, "cannot %s %s: %s", op, o.fields.String("path"), cmp.Or(firstMissing(object, needed), err.Error()))
}

func (o operation) run(object kube.Map) (kube.Map, error) {
	list, listErr := json.Marshal([]any{o.fields})
	document, documentErr := json.Marshal(object)
	decoded, err := jsonpatch.DecodePatch(list)
	if err := cmp.Or(listErr, documentErr, err); err != nil {
		return nil, err
	}
	patched, err := decoded.Apply(document)
	if err != nil {
		return nil, err
	}
	return kube.Data(json.RawMessage(patched))
}

// firstMissing says where a path leaves the object, or is empty if it never does.
func firstMissing(object kube.Map, path []string) string {
	var data any = map[string]any(object)
	for i, step := range path {
		child, found := jsondata.Child(data, step)
		if !found {
			fields, _ := data.(map[string]any)
			return "there is no " + kube.PathText(path[:i+1]) + problem.Suggest(step, slices.Collect(maps.Keys(fields)))
		}
		data = child
	}
	return ""
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func (o operation) pointer(key string) []string {
	steps := strings.Split(o.fields.String(key), "/")[1:]
	for i, step := range steps {
		steps[i] = unescape.Replace(step)
	}
	return steps
}

func (o operation) Origin(_ kube.Map, path []string) []string {
	depth := len(o.pointer("path"))
	if len(path) <= depth {
		return []string{o.index}
	}
	return slices.Concat([]string{o.index, "value"}, path[depth:])
}
