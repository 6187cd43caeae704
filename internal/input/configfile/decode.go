// Package configfile reads YAML strictly into config structs, by their json tags.
package configfile

import (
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
	plainTags    = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}
)

// Field is a struct field that a file may set.
type Field struct {
	Key string
	// Owner is the struct that declares it, which differs from the one asked about if that embeds it.
	Owner reflect.Type
	reflect.StructField
}

// Fields lists a struct's fields in order, those of embedded structs too.
func Fields(structType reflect.Type) (fields []Field) {
	for field := range structType.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "" && field.Type.Kind() == reflect.Struct:
			for _, inner := range Fields(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields = append(fields, inner)
			}
		case key != "" && key != "-":
			fields = append(fields, Field{Key: key, Owner: structType, StructField: field})
		}
	}
	return fields
}

type decoder struct {
	file     string
	problems problem.List
}

// Decode fills target from a flattened tree, and reports every fault. Scalars keep their spelling where text
// is wanted, so that version: 1.10 is not 1.1.
func Decode(file string, node *yaml.Node, target any) error {
	d := decoder{file: file}
	d.decode(node, reflect.ValueOf(target).Elem(), "the file")
	return d.problems.Err()
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	d.problems.At(problem.Position{File: d.file, Line: node.Line}, format, args...)
}

func (d *decoder) expect(node *yaml.Node, kind yaml.Kind, name string) bool {
	if node.Kind != kind {
		wanted := map[yaml.Kind]string{yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list, such as [a, b]", yaml.MappingNode: "a map of keys"}
		d.fail(node, "%s must be %s", name, wanted[kind])
	}
	return node.Kind == kind
}

func (d *decoder) data(node *yaml.Node) any {
	data, err := yamldoc.Data(d.file, node)
	d.problems.Add("", err)
	return data
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, name string) {
	if node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, node.Tag) {
		d.fail(node, "%s starts with !, which YAML takes for a tag; put the value in quotes", name)
		return
	}
	if isNull(node) {
		if isBlank(node) {
			d.refuseNull(node, target, name)
			d.refuseBlankSection(node, target.Type(), name)
		}
		return
	}
	if node.Kind == yaml.ScalarNode && d.shortForm(node, target, name) {
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(node, target.Elem(), name)
	case reflect.Interface:
		if data := d.data(node); data != nil {
			target.Set(reflect.ValueOf(data))
		}
	case reflect.Struct:
		// A type with no keys, such as a quantity, has only its short form.
		if Fields(target.Type()) == nil {
			d.expect(node, yaml.ScalarNode, name)
		} else if d.expect(node, yaml.MappingNode, name) {
			d.decodeStruct(node, target)
		}
	case reflect.Map:
		if d.expect(node, yaml.MappingNode, name) {
			target.Set(reflect.MakeMap(target.Type()))
			for key, valueNode := range entries(node) {
				value := reflect.New(target.Type().Elem()).Elem()
				if isNull(valueNode) && !isBlank(valueNode) {
					d.refuseNull(valueNode, value, key.Value)
				}
				d.decode(valueNode, value, key.Value)
				target.SetMapIndex(reflect.ValueOf(expr.Literal(key.Value)).Convert(target.Type().Key()), value)
			}
		}
	case reflect.Slice:
		if d.expect(node, yaml.SequenceNode, name) {
			target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
			for i, item := range node.Content {
				d.decode(item, target.Index(i), "an item of "+name)
			}
		}
	default:
		if d.expect(node, yaml.ScalarNode, name) {
			d.decodeScalar(node, target, name)
		}
	}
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

func (d *decoder) shortForm(node *yaml.Node, target reflect.Value, name string) bool {
	var err error
	switch short := target.Addr().Interface().(type) {
	case scalarUnmarshaler:
		short.UnmarshalScalar(expr.Literal(node.Value), d.data(node))
	case encoding.TextUnmarshaler:
		err = short.UnmarshalText([]byte(expr.Literal(node.Value)))
	case json.Unmarshaler:
		err = short.UnmarshalJSON([]byte(strconv.Quote(node.Value)))
	default:
		return false
	}
	if err != nil {
		d.fail(node, "%s: %v", name, err)
	}
	return true
}

func (d *decoder) decodeStruct(node *yaml.Node, target reflect.Value) {
	fields := map[string]Field{}
	for _, field := range Fields(target.Type()) {
		fields[field.Key] = field
	}
	for key, value := range entries(node) {
		if field, known := fields[key.Value]; known {
			d.decode(value, target.FieldByIndex(field.Index), key.Value)
			continue
		}
		if _, takesText := target.Addr().Interface().(encoding.TextUnmarshaler); takesText && isBlank(value) && node.Style == yaml.FlowStyle {
			// The key may be a password.
			d.fail(key, "a value starts with {, which YAML takes for a map; put it in quotes")
			continue
		}
		known := slices.Sorted(maps.Keys(fields))
		hint := problem.Suggest(key.Value, known)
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
		if target.SetInt(int64(duration)); err != nil {
			d.fail(node, "%s must be a duration with a unit, such as 90s or 5m", name)
		}
	case target.Kind() == reflect.Bool:
		value, ok := d.data(node).(bool)
		if target.SetBool(value); !ok {
			d.fail(node, "%s must be true or false", name)
		}
	default:
		value, ok := d.data(node).(int64)
		if target.SetInt(value); !ok {
			d.fail(node, "%s must be a whole number", name)
		}
	}
}
