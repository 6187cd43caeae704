// Package view writes objects as a plan shows them.
//
// Terraform prints the difference between two JSON strings field by field. The planned string is always the
// object as declared. The string in state is that same text, but for the fields that an apply would change.
package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/internal/kube"
)

// Masked stands for a sensitive value.
const Masked = "(sensitive value)"

// Text writes an object without what its key already says.
func Text(body kube.Map) string {
	body = body.Without("kind").Without("metadata", "name").Without("metadata", "namespace")
	if len(body.Map("metadata", "annotations")) == 0 {
		body = body.Without("metadata", "annotations")
	}
	if len(body.Map("metadata")) == 0 {
		body = body.Without("metadata")
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // it was decoded from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// Comparable drops from a live object what changes by itself, or with any write.
func Comparable(live kube.Map) kube.Map {
	return live.Without("status").
		Without("metadata", "managedFields").
		Without("metadata", "resourceVersion").
		Without("metadata", "generation").
		Without("metadata", "annotations", "deprecated.daemonset.template.generation")
}

// Abridged returns a CRD with each schema cut to one line.
func Abridged(definition kube.Map) kube.Map {
	versions, _ := definition.Get("spec", "versions").([]any)
	versions = slices.Clone(versions)
	for i, version := range definition.Maps("spec", "versions") {
		if schema := version.Map("schema"); schema != nil {
			versions[i] = map[string]any(version.With(fmt.Sprintf("(%d fields)", countFields(map[string]any(schema))), "schema"))
		}
	}
	return definition.With(versions, "spec", "versions")
}

// ShowsSchemas reports whether the text of a CRD has its schemas in full.
func ShowsSchemas(text string) bool { return strings.Contains(text, `"schema":{`) }

func countFields(schema any) int {
	fields, _ := schema.(map[string]any)
	count := len(kube.Map(fields).Map("properties"))
	for _, nested := range fields {
		count += countFields(nested)
	}
	return count
}
