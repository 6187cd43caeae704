package stacks

import (
	"cmp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
)

// withChartNames names a set's charts after its key, as a release is named, and not after its path in the file.
func withChartNames(sources []manifestset.Source, name string) []manifestset.Source {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if source.Chart != nil {
			named := *source.Chart
			named.Name = cmp.Or(named.Name, name)
			sources[i].Chart = &named
		}
	}
	return sources
}
