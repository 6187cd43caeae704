package manifestset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// prepare filters, patches, labels, edits and checks the objects, and returns those that are sound.
func prepare(b *kit.Builder, config Config, changes *manifest.Changes, found []*manifest.Object) []*manifest.Object {
	found = changes.Apply(b, filter(b, config, found))
	common := b.Map("", map[string]map[string]string{"labels": config.Labels, "annotations": config.Annotations})
	b.Problems.Add("", kube.CheckMetadata(kube.Map{"metadata": common}))
	for _, m := range found {
		addMetadata(m, common)
		if config.Edit != nil {
			edit(b, m, config.Edit)
		}
	}
	problems := iter.Map(found, func(m **manifest.Object) problem.List { return check(*m, config.AllowUnknownFields) })
	sound := found[:0]
	first := make(map[kube.ID]*manifest.Object, len(found))
	for i, m := range found {
		switch earlier := first[m.ID]; {
		case problems[i] != nil:
			b.Problems = append(b.Problems, problems[i]...)
		case earlier != nil:
			b.Problems = append(b.Problems, m.Problem("is already defined at %s", earlier.Position))
		default:
			first[m.ID] = m
			sound = append(sound, m)
		}
	}
	return sound
}

func addMetadata(m *manifest.Object, common kube.Map) {
	for field := range common {
		own := m.Body.Map("metadata", field)
		// What is there but is no map is left for the checks to find.
		mistyped := own == nil && m.Body.Get("metadata", field) != nil
		if added := common.Map(field); len(added) > 0 && !mistyped {
			m.Body = m.Body.With(jsondata.Merge(own, added), "metadata", field)
		}
	}
}

func edit(b *kit.Builder, m *manifest.Object, change func(*unstructured.Unstructured) error) {
	body := jsondata.MapStrings(map[string]any(m.Body), func(s string) string { return s })
	copied := &unstructured.Unstructured{Object: body.(map[string]any)}
	if err := change(copied); err != nil {
		b.Problems = append(b.Problems, m.Problem("%v", err))
	}
	m.Object = kube.NewObject(b.Map("edit", copied.Object), m.Position)
}

// check also drops the fields that are the server's.
func check(m *manifest.Object, allowUnknown bool) (problems problem.List) {
	if fault := kube.CheckIdentity(m.Body); fault != nil {
		problems.At(m.Locate(fault.Path...), "%s %s", cmp.Or(expr.Plain(m.Kind), "this document"), fault.Message)
		return problems
	}
	m.Body = m.Body.WithoutServerFields()
	for _, fault := range kube.Check(&m.Object) {
		if fault.Unknown && allowUnknown {
			continue
		}
		if fault.Unknown && !fault.Suggests() {
			fault.Message += "; if the cluster is newer than fluxstack, set allowUnknownFields"
		}
		problems.At(m.Locate(fault.Path...), "%s: %s", m.ID, fault.Message)
	}
	slices.SortStableFunc(problems, func(p, q problem.Problem) int { return p.Line - q.Line })
	return problems
}

func filter(b *kit.Builder, config Config, found []*manifest.Object) []*manifest.Object {
	matchedBy := func(field string, selectors []Selector) map[*manifest.Object]bool {
		matched := map[*manifest.Object]bool{}
		for i, selector := range selectors {
			matchesAny := false
			for _, m := range found {
				if selector.matches(&m.Object, config.Namespace) {
					matched[m] = true
					matchesAny = true
				}
			}
			// After a fault, the object that it is meant for may be missing.
			if !matchesAny && len(b.Problems) == 0 {
				b.Problems.Field(fmt.Sprintf("%s.%d", field, i), "matches no object")
			}
		}
		return matched
	}
	included := matchedBy("filter.include", config.Filter.Include)
	excluded := matchedBy("filter.exclude", config.Filter.Exclude)
	return slices.DeleteFunc(found, func(m *manifest.Object) bool {
		return len(config.Filter.Include) > 0 && !included[m] || excluded[m]
	})
}
