package reference

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

// Where text is wanted, any scalar is taken as it is spelled.
const scalar = "string number boolean"

// parameter matches text with a ${name} in it, which may stand for a value of any type.
const parameter = `\$\{[\w-]+\}`

const definitions = "#/$defs/"

// Schema returns the JSON Schema. Nothing is required and all may be null, since defaults lie under each stack.
func (r *Reference) Schema() (string, error) {
	reflector := jsonschema.Reflector{
		Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true,
		Mapper: r.scalarSchema, LookupComment: r.description,
		// Most are named Config, so the package is part of the name.
		Namer: func(t reflect.Type) string { return strings.TrimPrefix(path.Base(t.PkgPath())+"."+t.Name(), "..") },
	}
	root := reflector.ReflectFromType(project)
	root.Version = "http://json-schema.org/draft-07/schema#" // the draft that all editors read
	root.Title = "fluxstack.yaml"
	root.PatternProperties = map[string]*jsonschema.Schema{"^x-": {Description: "Ignored: a place for YAML anchors."}}
	for _, t := range r.structs {
		if configfile.HasShortForm(t) {
			root.Definitions[t.String()].Type += " " + scalar
		}
	}
	allowExpressions(root, root, project, "", map[reflect.Type]bool{})
	root.Definitions[configfile.ExpressionKey] = expressionSchema()
	allowNull(root)
	encoded, err := json.MarshalIndent(root, "", "  ")
	return string(encoded) + "\n", err
}

func (r *Reference) description(owner reflect.Type, name string) string {
	if name == "" {
		return ""
	}
	field, _ := owner.FieldByName(name)
	key, _ := configfile.Key(field)
	return r.describe(configfile.Field{Key: key, Owner: owner, StructField: field})
}

// scalarSchema covers the types that a project file spells in other ways than JSON does.
func (r *Reference) scalarSchema(t reflect.Type) *jsonschema.Schema {
	switch constants := r.constants(t); {
	case t == duration:
		// Zero alone needs no unit.
		const pattern = `^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$`
		return &jsonschema.Schema{Type: "string integer", Pattern: pattern + "|" + parameter, Minimum: "0", Maximum: "0"}
	case constants != nil:
		var allowed []any
		for _, constant := range constants {
			allowed = append(allowed, constant)
		}
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Enum: append(allowed, nil)}, {Type: "string", Pattern: parameter}}}
	case t.Kind() == reflect.String:
		return &jsonschema.Schema{Type: scalar}
	case !ours(t) && configfile.HasShortForm(t):
		return &jsonschema.Schema{Type: "string number"}
	}
	return nil
}

func expressionSchema() *jsonschema.Schema {
	properties := jsonschema.NewProperties()
	properties.Set(configfile.ExpressionKey, &jsonschema.Schema{
		Type: scalar, Description: "Any Terraform expression, such as module.db.host.",
	})
	return &jsonschema.Schema{
		Type: "object", Properties: properties, Required: []string{configfile.ExpressionKey},
		AdditionalProperties: jsonschema.FalseSchema,
	}
}

// allowExpressions offers {expression: …} wherever it may stand in s, the schema of a type under a key.
func allowExpressions(root, s *jsonschema.Schema, t reflect.Type, key string, seen map[reflect.Type]bool) {
	if s == nil {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		allowExpressions(root, s, t.Elem(), key, seen)
	case reflect.Slice:
		allowExpressions(root, s.Items, t.Elem(), key, seen)
	case reflect.Map:
		allowExpressions(root, s.AdditionalProperties, t.Elem(), key, seen)
	case reflect.Struct:
		definition := cmp.Or(root.Definitions[strings.TrimPrefix(s.Ref, definitions)], s)
		if !seen[t] && definition.Properties != nil && !configfile.NeedsAll(key) {
			seen[t] = true
			for _, field := range configfile.Fields(t) {
				allowExpressions(root, definition.Properties.Value(field.Key), field.Type, field.Key, seen)
			}
		}
	}
	if configfile.TakesExpression(key, t) && !configfile.NeedsAll(key) {
		plain := *s
		plain.Description = ""
		choices := []*jsonschema.Schema{&plain, {Ref: definitions + configfile.ExpressionKey}}
		*s = jsonschema.Schema{Description: s.Description, AnyOf: choices}
	}
}

// allowNull turns each Type, which holds names with spaces between them, into a list that ends with null. It also
// lets a parameter stand for what is not text.
func allowNull(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Type != "" && !strings.Contains(s.Type, "string") {
		s.Type, s.Pattern = s.Type+" string", parameter
	}
	if s.Type != "" {
		s.Extras = map[string]any{"type": append(strings.Fields(s.Type), "null")}
		s.Type = ""
	}
	if s.Ref != "" {
		// Draft 7 ignores a description that stands beside $ref.
		s.AllOf = []*jsonschema.Schema{{Ref: s.Ref}}
		s.Ref = ""
	}
	for _, choice := range s.AnyOf {
		allowNull(choice)
	}
	allowNull(s.Items)
	allowNull(s.AdditionalProperties)
	for _, definition := range s.Definitions {
		allowNull(definition)
	}
	for property := s.Properties.Oldest(); property != nil; property = property.Next() {
		allowNull(property.Value)
	}
}
