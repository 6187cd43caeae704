package bridge

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

// Map converts Go data in a config to decoded data.
func (b *Builder) Map(field string, value any) map[string]any {
	data, err := toData(reflect.ValueOf(value), 0)
	b.Problems.Add(field, err)
	fields, isMap := data.(map[string]any)
	if data != nil && !isMap {
		b.Problems.Field(field, "must be a map or a struct, not a %T", value)
	}
	return fields
}

// These are the top bits of the floats in which cdktf hides tokens.
const numberTokenBits, numberListTokenBits = 0xfdff, 0xfbff

// wholeToken stands for a token of any type but string.
func wholeToken(token any) string { return expr.Value("%s", *cdktf.Token_AsString(token, nil)) }

func opensToken(text string, sign string) bool { return strings.HasPrefix(text, sign+"{TfToken[") }

func toData(v reflect.Value, depth int) (any, error) {
	if depth > yamldoc.MaxDepth {
		return nil, fmt.Errorf("nests deeper than the limit of %d levels", yamldoc.MaxDepth)
	}
	if !v.IsValid() {
		return nil, nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return nil, nil
		}
		if token, isToken := v.Interface().(cdktf.IResolvable); isToken {
			return wholeToken(token), nil
		}
		if v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct {
			// A token of type any, such as a variable's Value, is a bare proxy of jsii's with no methods.
			if strings.Contains(v.Elem().Type().PkgPath(), "/jsii-runtime-go/") {
				return wholeToken(v.Interface()), nil
			}
			return structData(v, depth)
		}
		return toData(v.Elem(), depth)
	case reflect.Struct:
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		return structData(addressable, depth)
	case reflect.String:
		return v.String(), nil
	case reflect.Bool:
		return v.Bool(), nil
	case reflect.Slice, reflect.Array:
		return listData(v, depth)
	case reflect.Map:
		return mapData(v, depth)
	}
	return numberData(v)
}

func numberData(v reflect.Value) (any, error) {
	switch {
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return int64(v.Uint()), nil
	case v.CanUint():
		return v.Uint(), nil
	case !v.CanFloat() || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return nil, fmt.Errorf("holds a %s that has no form in JSON", v.Type())
	case math.Float64bits(v.Float())>>48 == numberTokenBits:
		return wholeToken(v.Float()), nil
	}
	return yamldoc.Number(v.Float()), nil
}

func structData(pointer reflect.Value, depth int) (any, error) {
	wrapped, err := kube.Data(map[string]any{"value": pointer.Interface()})
	if err != nil {
		return nil, err
	}
	return toData(reflect.ValueOf(wrapped["value"]), depth)
}

func listData(v reflect.Value, depth int) (any, error) {
	if bytes, isBytes := v.Interface().([]byte); isBytes {
		return structData(reflect.ValueOf(&bytes), depth)
	}
	items := make([]any, v.Len())
	for i := range items {
		var err error
		if items[i], err = toData(v.Index(i), depth+1); err != nil {
			return nil, err
		}
		if number, _ := items[i].(float64); math.Float64bits(number)>>48 == numberListTokenBits {
			return wholeToken([]float64{number}), nil
		}
		if text, _ := items[i].(string); opensToken(text, "#") {
			return wholeToken([]string{text}), nil
		}
	}
	return items, nil
}

func mapData(v reflect.Value, depth int) (any, error) {
	if v.IsNil() {
		return nil, nil
	}
	fields := make(map[string]any, v.Len())
	for key, value := range v.Seq2() {
		name := fmt.Sprint(key.Interface())
		if opensToken(name, "&") {
			return wholeToken(v.Interface()), nil
		}
		var err error
		if fields[name], err = toData(value, depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
