package kube

import (
	"encoding/json"
	"reflect"

	strictjson "sigs.k8s.io/json"
)

// Canonical returns a built-in object as the server would echo it: quantities in their shortest form, and
// no empty values that mean the same as none. Other objects, and those that do not decode, come back as they are.
func Canonical(o *Object) map[string]any {
	goType := builtinKinds()[o.GroupKind].versions[o.Version()]
	if goType == nil {
		return o.Body
	}
	written := map[string]any(o.Body)
	echoed, err := echo(written, goType)
	if err != nil {
		return o.Body
	}
	// If this one does not decode, the zeros stay.
	bare, _ := echo(withoutZeros(written), goType)
	return overlap(written, echoed, bare).(map[string]any)
}

// stored is a built-in type. The server keeps it as protobuf, which has no empty lists.
type stored interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// echo takes data through its Go type and through storage, as the server does.
func echo(data any, goType reflect.Type) (echoed any, err error) {
	sent, read := reflect.New(goType).Interface().(stored), reflect.New(goType).Interface().(stored)
	if err := convert(data, sent); err != nil {
		return nil, err
	}
	encoded, err := sent.Marshal()
	if err != nil {
		return nil, err
	}
	if err := read.Unmarshal(encoded); err != nil {
		return nil, err
	}
	err = convert(read, &echoed)
	return echoed, err
}

func convert(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return strictjson.UnmarshalCaseSensitivePreserveInts(encoded, to)
}

// withoutZeros drops each field that is 0, false or "".
func withoutZeros(data any) any {
	switch d := data.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range d {
			if !isZero(value) {
				fields[key] = withoutZeros(value)
			}
		}
		return fields
	case []any:
		items := make([]any, len(d))
		for i, item := range d {
			items[i] = withoutZeros(item)
		}
		return items
	}
	return data
}

// overlap takes the echoed value of each field that was written. bare is the echo without zeros: a zero that
// it has too cannot be told from no value, so the server may put a default in its place.
func overlap(written, echoed, bare any) any {
	switch w := written.(type) {
	case map[string]any:
		fields := map[string]any{}
		echoedFields, _ := echoed.(map[string]any)
		bareFields, _ := bare.(map[string]any)
		for key, value := range w {
			switch {
			case value == nil, isZero(value) && bareFields[key] != nil:
			case echoedFields[key] != nil:
				fields[key] = overlap(value, echoedFields[key], bareFields[key])
			case !isEmpty(value):
				fields[key] = value // apiVersion, kind, or a field that only newer clusters know
			}
		}
		return fields
	case []any:
		echoedItems, _ := echoed.([]any)
		bareItems, _ := bare.([]any)
		items := make([]any, len(echoedItems))
		for i := range items {
			var bareItem any
			if i < len(bareItems) {
				bareItem = bareItems[i]
			}
			items[i] = overlap(w[i], echoedItems[i], bareItem)
		}
		return items
	}
	return echoed
}

func isZero(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return isZero(value) || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}

// Data converts one of Kubernetes' or Flux's typed objects to decoded data.
func Data(typed any) (Map, error) {
	var data map[string]any
	err := convert(typed, &data)
	return data, err
}
