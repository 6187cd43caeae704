package kube

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// typeChecker walks decoded data beside the Go type that the API server would decode it into.
type typeChecker struct {
	path   []string
	faults []Fault
}

func (c *typeChecker) fail(unknown bool, format string, args ...any) {
	fault := Fault{Path: slices.Clone(c.path), Message: fmt.Sprintf(format, args...), Unknown: unknown}
	c.faults = append(c.faults, fault)
}

func (c *typeChecker) where() string { return PathText(c.path) }

func (c *typeChecker) mistyped(value any, want string) {
	c.faults = append(c.faults, Mistyped(slices.Clone(c.path), value, want))
}

func (c *typeChecker) child(step string, value any, goType reflect.Type) {
	c.path = append(c.path, step)
	c.check(value, goType)
	c.path = c.path[:len(c.path)-1]
}

func (c *typeChecker) check(value any, goType reflect.Type) {
	text, isText := value.(string)
	if value == nil || isText && expr.IsValue(text) {
		return
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch goType.Kind() {
	case reflect.String:
		if !isText {
			c.mistyped(value, "a string")
		}
	case reflect.Bool:
		if _, ok := value.(bool); !ok {
			c.mistyped(value, "true or false")
		}
	case reflect.Int, reflect.Int32, reflect.Int64:
		if number, ok := value.(int64); !ok {
			c.mistyped(value, "a whole number")
		} else if goType.OverflowInt(number) {
			c.fail(false, "%s is too large for its %d bits", c.where(), goType.Bits())
		}
	case reflect.Slice:
		c.checkSlice(value, goType.Elem())
	case reflect.Map:
		fields, ok := value.(map[string]any)
		if !ok {
			c.mistyped(value, "a map")
		}
		for key, item := range fields {
			c.child(key, item, goType.Elem())
		}
	case reflect.Struct:
		c.checkStruct(value, goType)
	}
}

func (c *typeChecker) checkSlice(value any, element reflect.Type) {
	if element.Kind() == reflect.Uint8 {
		if text, ok := value.(string); !ok {
			c.mistyped(value, "a string")
		} else if _, err := base64.StdEncoding.DecodeString(text); err != nil && !expr.Deferred(text) {
			c.fail(false, "%s is not valid base64", c.where())
		}
		return
	}
	items, ok := value.([]any)
	if !ok {
		c.mistyped(value, "a list")
	}
	for i, item := range items {
		c.child(strconv.Itoa(i), item, element)
	}
}

var schemaType = reflect.TypeFor[apiextensions.JSONSchemaProps]()

func (c *typeChecker) checkStruct(value any, goType reflect.Type) {
	shape := shapeOf(goType)
	fields, isMap := value.(map[string]any)
	switch {
	case shape.wrapsSchema && isMap:
		c.checkStruct(value, schemaType)
	case shape.decodesItself:
		c.checkByDecoding(value, goType)
	case !isMap:
		c.mistyped(value, "a map")
	default:
		for key, item := range fields {
			if fieldType, known := shape.fields[key]; known {
				c.child(key, item, fieldType)
				continue
			}
			path := append(slices.Clone(c.path), key)
			c.faults = append(c.faults, UnknownField(path, slices.Collect(maps.Keys(shape.fields))))
		}
	}
}

// checkByDecoding serves quantities, times and the other types that read their own JSON.
func (c *typeChecker) checkByDecoding(value any, goType reflect.Type) {
	if text, ok := value.(string); ok && expr.Deferred(text) {
		return
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		err = reflect.New(goType).Interface().(json.Unmarshaler).UnmarshalJSON(encoded)
	}
	if err != nil {
		c.fail(false, "%s is not a valid %s", c.where(), goType.Name())
	}
}

type shape struct {
	fields        map[string]reflect.Type
	decodesItself bool
	wrapsSchema   bool
}

// shapes holds at most one entry for each struct type in Kubernetes' API.
var shapes sync.Map

func shapeOf(goType reflect.Type) *shape {
	if known, ok := shapes.Load(goType); ok {
		return known.(*shape)
	}
	s := &shape{
		fields:        map[string]reflect.Type{},
		decodesItself: reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()),
		wrapsSchema:   strings.HasPrefix(goType.Name(), schemaType.Name()+"Or"),
	}
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous && !s.decodesItself:
			maps.Copy(s.fields, shapeOf(field.Type).fields)
		case name != "" && name != "-":
			s.fields[name] = field.Type
		}
	}
	shapes.Store(goType, s)
	return s
}
