package manifestset

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/parallel"
)

// prepare filters, labels, edits and checks the objects, and returns those that are sound.
func prepare(b *kit.Builder, config Config, found []*manifest) []*manifest {
	found = filter(b, config, found)
	common := b.Map("", map[string]map[string]string{"labels": config.Labels, "annotations": config.Annotations})
	b.Problems.Add("", kube.CheckMetadata(kube.Map{"metadata": common}))
	for _, m := range found {
		for field := range common {
			// What is there but is no map is left for the checks to find.
			mistyped := m.Body.Get("metadata", field) != nil && m.Body.Map("metadata", field) == nil
			if added := kube.Map(common).Map(field); len(added) > 0 && !mistyped {
				m.Body = m.Body.With(jsondata.Merge(m.Body.Map("metadata", field), added), "metadata", field)
			}
		}
		if config.Edit != nil {
			edit(b, m, config.Edit)
		}
	}
	problems := parallel.Map(found, func(m *manifest) problem.List { return m.check(config.AllowUnknownFields) })
	sound := found[:0]
	first := make(map[kube.ID]*manifest, len(found))
	for i, m := range found {
		if b.Problems = append(b.Problems, problems[i]...); problems[i] != nil {
			continue
		}
		if earlier := first[m.ID]; earlier != nil {
			b.Problems = append(b.Problems, m.Problem("is already defined at %s", earlier.Position))
			continue
		}
		first[m.ID], sound = m, append(sound, m)
	}
	return sound
}

func edit(b *kit.Builder, m *manifest, change func(*unstructured.Unstructured) error) {
	copied := &unstructured.Unstructured{Object: jsondata.MapStrings(map[string]any(m.Body), func(s string) string { return s }).(map[string]any)}
	if err := change(copied); err != nil {
		b.Problems = append(b.Problems, m.Problem("%v", err))
	}
	m.Object = kube.NewObject(b.Map("edit", copied.Object), m.Position)
}

func (m *manifest) check(allowUnknown bool) (problems problem.List) {
	if fault := kube.CheckIdentity(m.Body); fault != nil {
		problems.At(m.positionOf(fault.Path), "%s %s", cmp.Or(expr.Plain(m.Kind), "this document"), fault.Message)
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
		problems.At(m.positionOf(fault.Path), "%s: %s", m.ID, fault.Message)
	}
	slices.SortStableFunc(problems, func(p, q problem.Problem) int { return p.Line - q.Line })
	return problems
}

func filter(b *kit.Builder, config Config, found []*manifest) []*manifest {
	matchedBy := func(field string, selectors []Selector) map[*manifest]bool {
		matched := map[*manifest]bool{}
		for i, selector := range selectors {
			before, hits := len(b.Problems), 0
			for _, m := range found {
				if selector.matches(&m.Object, config.Namespace) {
					matched[m], hits = true, hits+1
				}
			}
			if hits == 0 && before == 0 {
				b.Problems.Field(fmt.Sprintf("%s.%d", field, i), "matches no object")
			}
		}
		return matched
	}
	included, excluded := matchedBy("filter.include", config.Filter.Include), matchedBy("filter.exclude", config.Filter.Exclude)
	return slices.DeleteFunc(found, func(m *manifest) bool { return len(config.Filter.Include) > 0 && !included[m] || excluded[m] })
}
