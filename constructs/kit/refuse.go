package kit

import (
	"maps"
	"slices"
)

// Refuse records a problem for each of the fields that is set. It is for those that would otherwise be ignored.
func (b *Builder) Refuse(reason string, isSet map[string]bool) {
	for _, field := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[field] {
			b.Problems.Field(field, "%s", reason)
		}
	}
}
