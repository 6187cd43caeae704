package cdk

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// ToMap converts Go data in a config to decoded data.
func ToMap(value any) (map[string]any, error) {
	data, err := toData(reflect.ValueOf(value), 0)
	fields, isMap := data.(map[string]any)
	if text, _ := data.(string); expr.IsValue(text) {
		return nil, errMapToken
	}
	if data != nil && !isMap {
		return nil, fmt.Errorf("must be a map or a struct, not a %T", value)
	}
	return fields, err
}

func toData(v reflect.Value, depth int) (any, error) {
	if depth > yamldoc.MaxDepth {
		return nil, fmt.Errorf("nests deeper than the limit of %d levels", yamldoc.MaxDepth)
	}
	if !v.IsValid() {
		return nil, nil
	}
	if v.Kind() != reflect.Interface && spellsItself(v.Type()) {
		return structData(addressOf(v), depth)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return nil, nil
		}
		if isObjectToken(v) {
			return wholeToken(v.Interface()), nil
		}
		if v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct {
			return structData(v, depth)
		}
		return toData(v.Elem(), depth)
	case reflect.Struct:
		return structData(addressOf(v), depth)
	case reflect.String:
		if v.Type() == reflect.TypeFor[json.Number]() {
			return structData(v, depth)
		}
		return settleText(v.String())
	case reflect.Bool:
		return v.Bool(), nil
	case reflect.Slice, reflect.Array:
		return listData(v, depth)
	case reflect.Map:
		return mapData(v, depth)
	}
	return numberData(v)
}

// spellsItself reports whether encoding/json would ask a value of the type for its form.
func spellsItself(t reflect.Type) bool {
	if t.PkgPath() == "" {
		return false
	}
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// addressOf points to a copy, which has the methods of both the value and its pointer.
func addressOf(v reflect.Value) reflect.Value {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer
}

// keyText spells a map's key as encoding/json does, which takes no notice of a String method.
func keyText(key reflect.Value) (string, error) {
	marshaler, isMarshaler := key.Interface().(encoding.TextMarshaler)
	key = reflect.ValueOf(key.Interface())
	switch {
	case key.Kind() == reflect.String:
		return key.String(), nil
	case isMarshaler:
		text, err := marshaler.MarshalText()
		return string(text), err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), nil
	}
	return fmt.Sprint(key), nil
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
	case v.Kind() == reflect.Float32:
		// Widened as it is, 0.1 would become 0.10000000149011612.
		widened, err := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return jsondata.Number(widened), err
	}
	return jsondata.Number(v.Float()), nil
}

// structData leaves the spelling of a value to encoding/json.
func structData(v reflect.Value, depth int) (any, error) {
	marked, err := markTokens(v)
	if err != nil {
		return nil, err
	}
	wrapped, err := kube.Data(map[string]any{"value": marked.Interface()})
	if err != nil {
		return nil, err
	}
	return toData(reflect.ValueOf(wrapped["value"]), depth)
}

func isBytes(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

// listToken returns the token for a whole list, if an item is the one that cdktf hides it in.
func listToken(item reflect.Value) any {
	for item.Kind() == reflect.Pointer || item.Kind() == reflect.Interface {
		item = item.Elem()
	}
	switch {
	case item.Kind() == reflect.String && holdsToken(item.String(), "#"):
		return []string{item.String()}
	case item.CanFloat() && math.Float64bits(item.Float())>>48 == numberListTokenBits:
		return []float64{item.Float()}
	}
	return nil
}

func listData(v reflect.Value, depth int) (any, error) {
	if isBytes(v) {
		return structData(v, depth)
	}
	items := make([]any, v.Len())
	for i := range items {
		if token := listToken(v.Index(i)); token != nil && len(items) == 1 {
			return wholeToken(token), nil
		} else if token != nil {
			return nil, errListToken
		}
		item, err := toData(v.Index(i), depth+1)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}

func mapData(v reflect.Value, depth int) (any, error) {
	if v.IsNil() {
		return nil, nil
	}
	fields := make(map[string]any, v.Len())
	for key, value := range v.Seq2() {
		name, err := keyText(key)
		if err != nil {
			return nil, err
		}
		if holdsToken(name, "&") && v.Len() == 1 {
			return wholeToken(v.Interface()), nil
		}
		name, err = settleText(name)
		if err != nil {
			return nil, err
		}
		fields[name], err = toData(value, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}
