package configfile

import (
	"reflect"
	"slices"
	"strings"
)

// Field is a struct field that a file may set.
type Field struct {
	Key string
	// Owner is the struct that declares it, which differs from the one asked about if that embeds it.
	Owner reflect.Type
	reflect.StructField
}

// Key spells a struct field as a file does, and tells whether a file may set it. An embedded struct has no key, since
// its fields count as its parent's. A field that only Go can set gets its name in lower case, for use in errors.
func Key(field reflect.StructField) (key string, inFile bool) {
	key, _, _ = strings.Cut(field.Tag.Get("json"), ",")
	switch {
	case key == "" && field.Anonymous:
		return "", field.Type.Kind() == reflect.Struct
	case key == "" || key == "-":
		return strings.ToLower(field.Name), false
	}
	return key, true
}

// Fields lists a struct's fields in order, those of embedded structs too.
func Fields(structType reflect.Type) (fields []Field) {
	for field := range structType.Fields() {
		switch key, inFile := Key(field); {
		case inFile && key == "":
			for _, inner := range Fields(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields = append(fields, inner)
			}
		case inFile:
			fields = append(fields, Field{Key: key, Owner: structType, StructField: field})
		}
	}
	return fields
}
