// Package configfile reads YAML strictly into config structs, by their json tags.
package configfile

import (
	"cmp"
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// scalarUnmarshaler is a struct with a short form that depends on the scalar's type.
type scalarUnmarshaler interface{ UnmarshalScalar(text string, value any) }

var (
	durationType = reflect.TypeFor[time.Duration]()
	kindNames    = map[yaml.Kind]string{
		yaml.ScalarNode:   "a single value",
		yaml.SequenceNode: "a list, such as [a, b]",
		yaml.MappingNode:  "a map of keys",
	}
	plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}
)

type decoder struct {
	file     string
	problems *problem.List
	// hasFolder says that the stack has Terraform of its own, so that free-form data may hold expressions.
	hasFolder bool
	// key is the nearest that names a field. knownSection is one further up, of which synthesis needs everything.
	key, knownSection string
}

// Decode fills target from a flattened tree, and reports every fault. Scalars keep their spelling where text
// is wanted, so that version: 1.10 is not 1.1.
func Decode(file string, node *yaml.Node, target any) error {
	d := decoder{file: file, problems: &problem.List{}}
	d.decode(node, reflect.ValueOf(target).Elem(), "the file")
	return d.problems.Err()
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	d.problems.At(problem.Position{File: d.file, Line: node.Line}, format, args...)
}

func (d *decoder) data(node *yaml.Node) any {
	data, err := yamldoc.Data(d.file, node)
	d.problems.Add("", err)
	if err == nil && d.hasFolder {
		return d.withExpressions(node, data)
	}
	return data
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, name string) {
	if d.decodeExpression(node, target, name) {
		return
	}
	switch kind := target.Kind(); {
	case hasOwnTag(node):
		d.fail(node, takenForTag, name)
	case isBlank(node):
		d.refuseNull(node, target, name)
		d.refuseBlankSection(node, target.Type(), name)
	case isNull(node):
	case node.Kind == yaml.ScalarNode && HasShortForm(target.Type()):
		d.decodeShortForm(node, target, name)
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(node, target.Elem(), name)
	case kind == reflect.Interface:
		data := d.data(node)
		if data != nil {
			target.Set(reflect.ValueOf(data))
		}
	case node.Kind != kindFor(target.Type()):
		d.fail(node, "%s must be %s", name, kindNames[kindFor(target.Type())])
	case kind == reflect.Struct:
		d.decodeStruct(node, target)
	case kind == reflect.Map:
		d.decodeMap(node, target)
	case kind == reflect.Slice:
		target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			d.decode(item, target.Index(i), "an item of "+name)
		}
	default:
		d.decodeScalar(node, target, name)
	}
}

const takenForTag = "%s starts with !, which YAML takes for a tag; put the value in quotes"

func hasOwnTag(node *yaml.Node) bool {
	return node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, node.Tag)
}

// kindFor returns the kind of node that a type is read from. A struct with no keys, such as a quantity, is a scalar.
func kindFor(t reflect.Type) yaml.Kind {
	switch {
	case t.Kind() == reflect.Slice:
		return yaml.SequenceNode
	case t.Kind() == reflect.Map, t.Kind() == reflect.Struct && Fields(t) != nil:
		return yaml.MappingNode
	}
	return yaml.ScalarNode
}

// refuseNull keeps a password that YAML read as a comment, an anchor or null from becoming an empty one.
func (d *decoder) refuseNull(node *yaml.Node, target reflect.Value, name string) {
	if _, takesText := target.Addr().Interface().(encoding.TextUnmarshaler); takesText {
		d.fail(node, `%s has no value; put one that starts with # or & in quotes, and write "" for an empty one`, name)
	}
}

// refuseBlankSection is for a section that does something by being there, so that a blank one could mean either.
func (d *decoder) refuseBlankSection(node *yaml.Node, section reflect.Type, name string) {
	if section.Kind() == reflect.Pointer && section.Elem().Kind() == reflect.Struct && Fields(section.Elem()) != nil {
		d.fail(node, "%s has nothing under it; write {} for its defaults, or remove the line", name)
	}
}

// HasShortForm reports whether a type reads a scalar in a way of its own.
func HasShortForm(t reflect.Type) bool {
	switch reflect.Zero(reflect.PointerTo(t)).Interface().(type) {
	case scalarUnmarshaler, encoding.TextUnmarshaler, json.Unmarshaler:
		return true
	}
	return false
}

func (d *decoder) decodeShortForm(node *yaml.Node, target reflect.Value, name string) {
	var err error
	switch short := target.Addr().Interface().(type) {
	case scalarUnmarshaler:
		short.UnmarshalScalar(expr.Literal(node.Value), d.data(node))
	case encoding.TextUnmarshaler:
		err = short.UnmarshalText([]byte(expr.Literal(node.Value)))
	case json.Unmarshaler:
		err = short.UnmarshalJSON([]byte(strconv.Quote(node.Value)))
	}
	if err != nil {
		d.fail(node, "%s: %v", name, err)
	}
}

func (d *decoder) decodeMap(node *yaml.Node, target reflect.Value) {
	target.Set(reflect.MakeMap(target.Type()))
	for key, valueNode := range yamldoc.Pairs(node) {
		valueNode = cmp.Or(d.literalUnder(key, valueNode), valueNode)
		value := reflect.New(target.Type().Elem()).Elem()
		if isNull(valueNode) && !isBlank(valueNode) {
			d.refuseNull(valueNode, value, key.Value)
		}
		d.decode(valueNode, value, key.Value)
		target.SetMapIndex(reflect.ValueOf(expr.Literal(key.Value)).Convert(target.Type().Key()), value)
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, target reflect.Value) {
	fields := map[string]Field{}
	for _, field := range Fields(target.Type()) {
		fields[field.Key] = field
	}
	for key, value := range yamldoc.Pairs(node) {
		if field, known := fields[key.Value]; known {
			d.enter(node, key.Value).decode(value, target.FieldByIndex(field.Index), key.Value)
			d.keepSource(value, target.FieldByIndex(field.Index), field)
			continue
		}
		_, takesText := target.Addr().Interface().(encoding.TextUnmarshaler)
		if takesText && isBlank(value) && node.Style == yaml.FlowStyle {
			// The key may be a password.
			d.fail(key, "a value starts with {, which YAML takes for a map; put it in quotes")
			continue
		}
		known := slices.Sorted(maps.Keys(fields))
		hint := problem.Suggest(key.Value, known)
		if _, hasText := fields[textKey]; hasText && key.Value == ExpressionKey {
			hint = "; beside other keys, write text: {expression: …}"
		}
		if hint == "" {
			hint = "; the keys here are " + strings.Join(known, ", ")
		}
		d.fail(key, "unknown key %s%s", key.Value, hint)
	}
}

func (d *decoder) decodeScalar(node *yaml.Node, target reflect.Value, name string) {
	switch {
	case target.Kind() == reflect.String:
		target.SetString(expr.Literal(node.Value))
	case target.Type() == durationType:
		duration, err := time.ParseDuration(node.Value)
		target.SetInt(int64(duration))
		if err != nil {
			d.fail(node, "%s must be a duration with a unit, such as 90s or 5m", name)
		}
	case target.Kind() == reflect.Bool:
		value, ok := d.data(node).(bool)
		target.SetBool(value)
		if !ok {
			d.fail(node, "%s must be true or false", name)
		}
	default:
		value, ok := d.data(node).(int64)
		target.SetInt(value)
		if !ok {
			d.fail(node, "%s must be a whole number", name)
		}
	}
}
