package problem

import (
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns "; did you mean X?" for the known name nearest to a wrong one, or "" when none is near.
func Suggest(wrong string, known []string) string {
	best, bestDistance := "", max(2, len([]rune(wrong))/3)+1
	for _, name := range slices.Sorted(slices.Values(known)) {
		if d := levenshtein.Distance(strings.ToLower(wrong), strings.ToLower(name), nil); d < bestDistance {
			best, bestDistance = name, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// OneOf records a problem unless value is empty or allowed.
func OneOf[T ~string](l *List, field string, value T, allowed ...T) {
	if value == "" || slices.Contains(allowed, value) {
		return
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	l.Field(field, "%q is not one of %s%s", value, strings.Join(names, ", "), Suggest(string(value), names))
}

// AtMostOne records a problem when several of the alternatives are set, and returns how many are.
func (l *List) AtMostOne(field string, alternatives map[string]bool) int {
	var set []string
	for _, name := range slices.Sorted(maps.Keys(alternatives)) {
		if alternatives[name] {
			set = append(set, name)
		}
	}
	if len(set) > 1 {
		l.Field(field, "%s exclude each other; keep one", strings.Join(set, " and "))
	}
	return len(set)
}

// ExactlyOne records a problem unless one of the alternatives is set, and reports whether one is.
func (l *List) ExactlyOne(field string, alternatives map[string]bool) bool {
	count := l.AtMostOne(field, alternatives)
	if count == 0 {
		l.Field(field, "set one of %s", strings.Join(slices.Sorted(maps.Keys(alternatives)), ", "))
	}
	return count == 1
}

// Required records a problem when value is empty.
func (l *List) Required(field, value string) {
	if value == "" {
		l.Field(field, "is required")
	}
}
