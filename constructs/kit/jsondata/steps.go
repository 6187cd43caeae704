package jsondata

import (
	"iter"
	"maps"
	"slices"
	"strconv"
)

// A step is a key of a map, or an index of a list in decimal.

// Child returns what a map or a list holds at a step.
func Child(data any, step string) (value any, found bool) {
	switch v := data.(type) {
	case map[string]any:
		value, found = v[step]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v) {
			return v[i], true
		}
	}
	return value, found
}

// At returns the value at a path of steps.
func At(data any, path ...string) (value any, found bool) {
	for _, step := range path {
		data, found = Child(data, step)
		if !found {
			return nil, false
		}
	}
	return data, true
}

// Children yields the steps and values of a map or a list, in order. Other data has none.
func Children(data any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		switch v := data.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if !yield(key, v[key]) {
					return
				}
			}
		case []any:
			for i, item := range v {
				if !yield(strconv.Itoa(i), item) {
					return
				}
			}
		}
	}
}

// Within reports whether a path is another, or leads below it.
func Within(path, above []string) bool {
	return len(path) >= len(above) && slices.Equal(path[:len(above)], above)
}
