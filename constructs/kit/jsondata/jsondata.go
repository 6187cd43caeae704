// Package jsondata walks decoded data: maps with string keys, lists, strings, numbers, booleans and nil.
package jsondata

import (
	"maps"
	"math"
)

// MapStrings returns a deep copy of decoded data with change applied to every string and key.
func MapStrings(data any, change func(string) string) any {
	switch v := data.(type) {
	case string:
		return change(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = MapStrings(item, change)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			fields[change(key)] = MapStrings(value, change)
		}
		return fields
	}
	return data
}

// AnyString reports whether a string or key in decoded data passes the test.
func AnyString(data any, test func(string) bool) bool {
	switch v := data.(type) {
	case string:
		return test(v)
	case []any:
		for _, item := range v {
			if AnyString(item, test) {
				return true
			}
		}
	case map[string]any:
		for key, value := range v {
			if test(key) || AnyString(value, test) {
				return true
			}
		}
	}
	return false
}

// Merge returns base with over laid on top: maps merge, and all else is replaced. Neither is changed.
// A nil is a value like any other, so that it reaches Helm or Terraform, where it unsets a default.
func Merge(base, over map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(over))
	maps.Copy(merged, base)
	for key, value := range over {
		below, belowIsMap := merged[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && belowIsMap {
			value = Merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

// Number makes 3.0 the whole number that it is once it has passed through JSON.
func Number(value float64) any {
	if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
		return int64(value)
	}
	return value
}
