package helmchart

import (
	"maps"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/yamlfile"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// ReadValues returns what a values file holds.
func ReadValues(b *kit.Builder, name string) (map[string]any, error) {
	documents, err := yamlfile.Read(b, name)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	data, isMap := documents[0].Data.(map[string]any)
	switch {
	case len(documents) > 1:
		return nil, problem.InFile(documents[1].Position, "a second document starts here; a values file takes one")
	case !isMap:
		return nil, problem.InFile(documents[0].Position, "a values file must hold a map")
	case kube.Map(data).Get("sops", "mac") != nil:
		return nil, problem.InFile(documents[0].Locate("sops"), "is still encrypted with SOPS; decrypt it first")
	}
	return data, nil
}

// Variables lists the fields below one that are written as {variable: NAME}. The chart would get that very map.
func Variables(field string, values map[string]any) (fields []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		fields = append(fields, variablesAt(field+"."+key, values[key])...)
	}
	return fields
}

func variablesAt(field string, data any) (fields []string) {
	switch v := data.(type) {
	case map[string]any:
		if _, namesVariable := v["variable"].(string); namesVariable && len(v) == 1 {
			return []string{field}
		}
		return Variables(field, v)
	case []any:
		for i, item := range v {
			fields = append(fields, variablesAt(field+"."+strconv.Itoa(i), item)...)
		}
	}
	return fields
}
