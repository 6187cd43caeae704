package crd

import (
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// resource is a copy of an object on its way through the server's steps.
type resource struct {
	*schema
	data map[string]any
	open openPaths
}

// check takes the server's steps in the server's order. Unknown fields and wrong types are refused before admission,
// and so are all that is sure in an object that admission may change.
func (s *schema) check(o *kube.Object, mutated bool) []kube.Fault {
	written := map[string]any(o.Body)
	r := resource{
		schema: s, data: jsondata.MapStrings(written, expr.Plain).(map[string]any),
		open: slices.Concat(o.Left, deferredPaths(written, nil)),
	}
	faults := r.prune(written)
	defaulting.PruneNonNullableNullsWithoutDefaults(r.data, s.structure)
	defaulting.Default(r.data, s.structure)
	if s.hasStatusAPI {
		delete(r.data, "status")
	}
	mistyped, invalid := r.checkValues()
	faults = append(outside(mistyped, faults), mistyped...)
	invalid = outside(mistyped, invalid)
	if mutated {
		return faults
	}
	// A rule may count on all that the schema promises.
	if len(mistyped)+len(invalid) == 0 {
		faults = append(faults, r.checkRules(s.rules, r.data, nil)...)
	}
	return slices.Concat(faults, invalid, r.checkListsAndEmbedded())
}

// outside drops the faults in a value of the wrong type, which are no news.
func outside(mistyped, faults []kube.Fault) []kube.Fault {
	return slices.DeleteFunc(faults, func(fault kube.Fault) bool {
		return slices.ContainsFunc(mistyped, func(m kube.Fault) bool { return jsondata.Within(fault.Path, m.Path) })
	})
}

func (r resource) prune(written map[string]any) (faults []kube.Fault) {
	options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, name := range pruning.PruneWithOptions(r.data, r.structure, true, options) {
		path := resolve(written, name)
		if slices.ContainsFunc(path, expr.Deferred) {
			continue
		}
		var known []string
		if parent := r.at(path[:len(path)-1]); parent != nil {
			known = slices.Collect(maps.Keys(parent.Properties))
		}
		faults = append(faults, kube.UnknownField(path, known))
	}
	return faults
}

func (r resource) checkListsAndEmbedded() (faults []kube.Fault) {
	lists := listtype.ValidateListSetsAndMaps(nil, r.structure, r.data)
	for _, err := range slices.Concat(lists, objectmeta.Validate(nil, r.data, r.structure, false)) {
		path := resolve(r.data, err.Field)
		switch {
		case r.open.touches(path):
		case err.Type == field.ErrorTypeDuplicate:
			faults = append(faults, faultAt(path, " repeats an earlier item"+r.keysOf(path[:len(path)-1])))
		case err.Type == field.ErrorTypeRequired:
			faults = append(faults, faultAt(path, " is required"))
		default:
			faults = append(faults, faultAt(path, ": "+err.Detail))
		}
	}
	return faults
}

func (r resource) keysOf(list []string) string {
	if s := r.at(list); s != nil && s.XListMapKeys != nil {
		return "'s " + strings.Join(s.XListMapKeys, " and ")
	}
	return ""
}

// faultAt starts a message with its path.
func faultAt(path []string, rest string) kube.Fault {
	return kube.Fault{Path: path, Message: strings.TrimLeft(kube.PathText(path)+rest, ": ")}
}
