// Package patch applies strategic merge and JSON patches to decoded objects, as kustomize does. It changes neither.
package patch

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Step is a strategic merge patch, or one operation of a JSON patch.
type Step interface {
	// Apply returns the patched object, or nil if the step deletes it.
	Apply(object kube.Map) (kube.Map, *kube.Fault)
	// Origin returns the path in the patch that wrote a path of an object that Apply returned.
	Origin(patched kube.Map, path []string) []string
}

// Parse takes a map for a strategic merge patch, and a list for a JSON patch. Here and in a Step, the path of a fault
// leads into the patch.
func Parse(data any) ([]Step, []kube.Fault) {
	fields, _ := data.(map[string]any)
	operations, _ := data.([]any)
	switch {
	case len(fields) > 0:
		return []Step{merge(fields)}, nil
	case len(operations) > 0:
		return parseOperations(operations)
	}
	const message = "must be a map of fields to merge, or a list of JSON patch operations, and not empty"
	return nil, []kube.Fault{{Message: message}}
}

func faultAt(path []string, format string, args ...any) *kube.Fault {
	return &kube.Fault{Path: path, Message: fmt.Sprintf(format, args...)}
}
