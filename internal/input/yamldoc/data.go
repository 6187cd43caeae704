package yamldoc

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
func Merge(base, over map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(over))
	for key, value := range base {
		merged[key] = value
	}
	for key, value := range over {
		below, belowIsMap := merged[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && belowIsMap {
			value = Merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

// wholeNumbers applies Number throughout freshly decoded data, in place.
func wholeNumbers(data any) any {
	switch v := data.(type) {
	case float64:
		return Number(v)
	case []any:
		for i, item := range v {
			v[i] = wholeNumbers(item)
		}
	case map[string]any:
		for key, value := range v {
			v[key] = wholeNumbers(value)
		}
	}
	return data
}

func depth(data any) int {
	deepest := 0
	switch v := data.(type) {
	case []any:
		for _, item := range v {
			deepest = max(deepest, 1+depth(item))
		}
	case map[string]any:
		for _, value := range v {
			deepest = max(deepest, 1+depth(value))
		}
	}
	return deepest
}
