package view

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Abridged returns a CRD with each schema cut to one line, but for those of the named versions. Terraform would
// print all of a new one, and all of an unchanged one that stands beside a change.
func Abridged(definition kube.Map, inFull []string) kube.Map {
	versions, _ := definition.Get("spec", "versions").([]any)
	versions = slices.Clone(versions)
	for i, version := range definition.Maps("spec", "versions") {
		if schema := version.Map("schema"); schema != nil && !slices.Contains(inFull, version.String("name")) {
			summary := fmt.Sprintf("(%d fields)", countFields(map[string]any(schema)))
			versions[i] = map[string]any(version.With(summary, "schema"))
		}
	}
	return definition.With(versions, "spec", "versions")
}

func countFields(schema any) int {
	fields, _ := schema.(map[string]any)
	count := len(kube.Map(fields).Map("properties"))
	for _, nested := range fields {
		count += countFields(nested)
	}
	return count
}

// ShownSchemas names the versions whose schemas the text of a CRD has in full.
func ShownSchemas(text string) (names []string) {
	var definition kube.Map
	// A new CRD has no text yet.
	_ = json.Unmarshal([]byte(text), &definition)
	for _, version := range definition.Maps("spec", "versions") {
		if version.Map("schema") != nil {
			names = append(names, version.String("name"))
		}
	}
	return names
}

// ChangedSchemas names the versions that both CRDs have, with different schemas.
func ChangedSchemas(live, merged kube.Map) (names []string) {
	for _, now := range live.Maps("spec", "versions") {
		for _, then := range merged.Maps("spec", "versions") {
			if now["name"] == then["name"] && !reflect.DeepEqual(now["schema"], then["schema"]) {
				names = append(names, now.String("name"))
			}
		}
	}
	return names
}
