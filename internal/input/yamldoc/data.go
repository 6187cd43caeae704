package yamldoc

import "github.com/fluxstack/fluxstack/constructs/kit/jsondata"

// wholeNumbers applies Number throughout freshly decoded data, in place.
func wholeNumbers(data any) any {
	switch v := data.(type) {
	case float64:
		return jsondata.Number(v)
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
