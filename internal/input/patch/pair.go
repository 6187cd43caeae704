package patch

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/source"
)

// pairing walks an object beside a strategic merge patch, to keep from kustomize what it would lose without a word.
type pairing struct {
	apiVersion, kind string
	fault            *kube.Fault
}

func (p *pairing) fail(path []string, format string, args ...any) {
	p.fault = cmp.Or(p.fault, faultAt(path, "%s %s", kube.PathText(path), fmt.Sprintf(format, args...)))
}

// untouched is a map or a list that the patch does not name. kustomize would rebuild it, and drop some items.
type untouched struct{ data any }

// pair returns both as kustomize is to see them. data is nil where the patch adds something.
func (p *pairing) pair(data, patch any, path []string) (any, any) {
	fields, isMap := patch.(map[string]any)
	items, isList := patch.([]any)
	switch {
	case patch == nil:
		return nil, nil
	case isValue(patch):
		// It may stand for a map or a list, where kustomize would refuse a string.
		return patch, patch
	case data != nil && shapeOf(data) != shapeOf(patch) && isValue(data):
		p.fail(path, "is known only to Terraform, so nothing can be merged into it")
	case data != nil && shapeOf(data) != shapeOf(patch):
		p.fault = cmp.Or(p.fault, new(kube.Mistyped(path, patch, shapeOf(data))))
	case isMap && data == nil:
		_, patch = p.pairMaps(nil, fields, path)
	case isMap:
		return p.pairMaps(data.(map[string]any), fields, path)
	case isList:
		return p.pairLists(data, items, path)
	}
	return data, patch
}

func (p *pairing) pairMaps(data, patch map[string]any, path []string) (any, any) {
	data, paired := maps.Clone(data), maps.Clone(patch)
	for key, value := range data {
		if _, isNamed := patch[key]; !isNamed && shapeOf(value) != single {
			data[key] = untouched{value}
		}
	}
	for key, over := range jsondata.Children(patch) {
		own := data[key]
		if patch["$patch"] == "replace" {
			own = nil
		}
		own, paired[key] = p.pair(own, over, append(slices.Clip(path), key))
		if own != nil && data[key] != nil {
			data[key] = own
		}
	}
	return data, paired
}

func (p *pairing) pairLists(data any, patch []any, path []string) (any, any) {
	key := source.MergeKey(p.apiVersion, p.kind, path)
	if key == "" {
		return data, patch
	}
	original, _ := data.([]any)
	items, paired := make([]any, len(original)), slices.Clone(patch)
	for i, item := range original {
		fields, _ := item.(map[string]any)
		if fields[key] == nil {
			p.fail(path, "cannot be merged, as the object has an item with no %s; use a JSON patch", key)
		}
		items[i], _ = p.pairMaps(fields, nil, nil)
	}
	for i, item := range patch {
		fields, _ := item.(map[string]any)
		below := append(slices.Clip(path), strconv.Itoa(i))
		own := slices.IndexFunc(original, func(o any) bool { return same(o, item, key) })
		switch {
		case len(fields) == 1 && fields["$patch"] != nil:
		case fields[key] == nil:
			p.fail(below, "needs %s, by which the list is merged", key)
		case fields["$patch"] == "replace":
			p.fail(below, "cannot be replaced by $patch; use a JSON patch")
		case own >= 0 && !isPortKey(key):
			items[own], paired[i] = p.pair(original[own], item, below)
		default:
			_, paired[i] = p.pair(nil, item, below)
		}
	}
	if isPortKey(key) && slices.ContainsFunc(slices.Concat(original, patch), hasProtocol) {
		items, paired = withProtocols(items, paired, key), withProtocols(paired, original, key)
	}
	if data == nil {
		return nil, paired
	}
	return items, paired
}

func same(item, other any, key string) bool {
	value, _ := jsondata.Child(item, key)
	otherValue, _ := jsondata.Child(other, key)
	return reflect.DeepEqual(value, otherValue)
}

func isPortKey(key string) bool { return key == "port" || key == "containerPort" }

func hasProtocol(port any) bool {
	_, found := jsondata.Child(port, "protocol")
	return found
}

// defaultProtocol is a protocol that nobody wrote. kustomize cannot pair a port that has one with a port that has none.
type defaultProtocol struct{}

// withProtocols gives each port a protocol, and keeps a TCP that its twin in the other list spells out.
func withProtocols(ports, others []any, key string) []any {
	ports = slices.Clone(ports)
	for i, port := range ports {
		fields, _ := port.(map[string]any)
		if fields[key] == nil || fields["protocol"] != nil {
			continue
		}
		written := kube.Map(fields).With("TCP", "protocol")
		isTwin := func(o any) bool { return same(o, port, key) && same(o, map[string]any(written), "protocol") }
		if !slices.ContainsFunc(others, isTwin) {
			written["protocol"] = defaultProtocol{}
		}
		ports[i] = map[string]any(written)
	}
	return ports
}

func isValue(data any) bool {
	text, _ := data.(string)
	return expr.IsValue(text)
}

const single = "a single value"

func shapeOf(data any) string {
	switch data.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	}
	return single
}
