package reference

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

type schema = map[string]any

// Schema returns the JSON Schema. Nothing is required and all may be null, since defaults lie under each stack.
func (r *Reference) Schema() (string, error) {
	definitions := schema{}
	root := r.object(project, definitions)
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "fluxstack.yaml"
	root["patternProperties"], root["definitions"] = schema{"^x-": schema{"description": "Ignored: a place for YAML anchors."}}, definitions
	encoded, err := json.MarshalIndent(root, "", "  ")
	return string(encoded) + "\n", err
}

// Where text is wanted, any scalar is taken as it is spelled.
const scalar = "string number boolean"

func typed(names string) schema { return schema{"type": append(strings.Fields(names), "null")} }

func (r *Reference) object(t reflect.Type, definitions schema) schema {
	properties := schema{}
	for _, field := range configfile.Fields(t) {
		property := r.value(field.Type, definitions)
		if description := r.describe(field); description != "" {
			property["description"] = description
		}
		properties[field.Key] = property
	}
	s := typed("object")
	if hasShortForm(t) {
		s = typed("object " + scalar)
	}
	s["properties"], s["additionalProperties"] = properties, false
	return s
}

func (r *Reference) value(t reflect.Type, definitions schema) (s schema) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return r.value(t.Elem(), definitions)
	case kind == reflect.Interface:
		return schema{}
	case kind == reflect.Struct && !ours(t) && hasShortForm(t):
		return typed("string number")
	case kind == reflect.Struct:
		if definitions[t.String()] == nil {
			definitions[t.String()] = r.object(t, definitions)
		}
		// Draft 7 ignores a description that stands beside $ref.
		return schema{"allOf": []schema{{"$ref": "#/definitions/" + t.String()}}}
	case kind == reflect.Slice:
		s = typed("array")
		s["items"] = r.value(t.Elem(), definitions)
	case kind == reflect.Map:
		s = typed("object")
		s["additionalProperties"] = r.value(t.Elem(), definitions)
	case t == duration:
		// Zero alone needs no unit.
		s = typed("string integer")
		s["pattern"], s["minimum"], s["maximum"] = `^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$`, 0, 0
	case r.constants[t.String()] != nil:
		var allowed []any
		for _, constant := range r.constants[t.String()] {
			allowed = append(allowed, constant)
		}
		return schema{"enum": append(allowed, nil)}
	case kind == reflect.String:
		return typed(scalar)
	case kind == reflect.Bool:
		return typed("boolean")
	default:
		return typed("integer")
	}
	return s
}
