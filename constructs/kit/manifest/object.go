package manifest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/chart"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Object is a manifest, and the way back to its lines.
type Object struct {
	kube.Object
	// Chart is the source that rendered the object, if it is a chart.
	Chart *Chart
	// Hook is set for each object of a chart that has hooks.
	Hook *apply.Hook
	// Supplied is set for a Secret that is encrypted with SOPS.
	Supplied apply.Supplied

	rendered *chart.Object
	document *yamldoc.Document
	// path leads from the document to the object, through any Lists.
	path    []string
	locator func() func(path ...string) problem.Position
}

// Locate returns where a path of keys and indexes in the object was written, or the nearest place above it.
func (o *Object) Locate(path ...string) problem.Position {
	return o.locator()(slices.Concat(o.path, path)...)
}

// open gives o its data, and appends it to found or, if it is a List, its items.
func open(b *kit.Builder, found []*Object, o *Object, data any) []*Object {
	position := o.document.Position
	if o.path != nil {
		position = o.Locate()
	}
	body, isMap := data.(map[string]any)
	if !isMap {
		b.Problems.At(position, "is a list or plain text, not a Kubernetes object")
		return found
	}
	o.Object = kube.NewObject(body, position)
	if _, hasItems := body["items"]; !hasItems || !strings.HasSuffix(o.Kind, "List") || o.Name != "" {
		o.openEncrypted(b)
		return append(found, o)
	}
	items, isList := body["items"].([]any)
	if !isList && body["items"] != nil {
		b.Problems.At(o.Locate("items"), "items must be a list")
	}
	for i, item := range items {
		if fields, _ := item.(map[string]any); fields != nil {
			item = map[string]any(kube.Map(fields).AsItemOf(body))
		}
		path := append(slices.Clip(o.path), "items", strconv.Itoa(i))
		found = open(b, found, &Object{document: o.document, locator: o.locator, path: path}, item)
	}
	return found
}
