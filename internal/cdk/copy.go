package cdk

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// replacer may give what stands for a value in a copy. The field is its dotted path.
type replacer func(field string, v reflect.Value) (replacement reflect.Value, replaced bool)

// deepCopy copies a user's value down to its unexported fields, in the same order on every run.
func deepCopy(field string, v reflect.Value, depth int, replace replacer) reflect.Value {
	if v.IsZero() || depth > yamldoc.MaxDepth {
		return v
	}
	if replacement, replaced := replace(field, v); replaced {
		return replacement.Convert(v.Type())
	}
	below := func(name string, inner reflect.Value) reflect.Value {
		return deepCopy(strings.Trim(field+"."+name, "."), inner, depth+1, replace)
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	switch v.Kind() {
	case reflect.Interface:
		copied.Set(deepCopy(field, v.Elem(), depth, replace))
	case reflect.Pointer:
		copied.Set(reflect.New(v.Type().Elem()))
		copied.Elem().Set(below("", v.Elem()))
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() && !v.Field(i).IsZero() {
				name, _ := configfile.Key(f)
				copied.Field(i).Set(below(name, v.Field(i)))
			}
		}
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			copied.Index(i).Set(below(strconv.Itoa(i), v.Index(i)))
		}
	case reflect.Map:
		copied.Set(reflect.MakeMap(v.Type()))
		for _, key := range sortedKeys(v) {
			copied.SetMapIndex(below("", key), below(fmt.Sprint(key), v.MapIndex(key)))
		}
	}
	return copied
}

func sortedKeys(v reflect.Value) []reflect.Value {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	return keys
}
