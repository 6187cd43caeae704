// Package view writes objects as a plan shows them.
//
// Terraform prints the difference between two JSON strings field by field. The planned string is always the
// object as declared. The string in state is that same text, but for the fields that an apply would change.
package view

import (
	"encoding/json"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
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
