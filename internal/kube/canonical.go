package kube

import (
	"encoding/json"
	"reflect"

	strictjson "sigs.k8s.io/json"
)

// Canonical returns a built-in object as the server would echo it: quantities in their shortest form, and
// no empty values that its Go type omits. Other objects, and those that do not decode, come back as they are.
func Canonical(o *Object) map[string]any {
	goType := builtinKinds()[o.GroupKind].versions[o.Version()]
	if goType == nil {
		return o.Body
	}
	typed := reflect.New(goType).Interface()
	var echoed any
	if convert(o.Body, typed) != nil || convert(typed, &echoed) != nil {
		return o.Body
	}
	return overlap(map[string]any(o.Body), echoed).(map[string]any)
}

func convert(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return strictjson.UnmarshalCaseSensitivePreserveInts(encoded, to)
}

// overlap takes the echoed value of each field that was written.
func overlap(written, echoed any) any {
	switch w := written.(type) {
	case map[string]any:
		fields := map[string]any{}
		echoedFields, _ := echoed.(map[string]any)
		for key, value := range w {
			if echoedFields[key] != nil && value != nil {
				fields[key] = overlap(value, echoedFields[key])
			} else if !isEmpty(value) {
				fields[key] = value // a field that only newer clusters know
			}
		}
		return fields
	case []any:
		echoedItems, _ := echoed.([]any)
		items := make([]any, len(echoedItems))
		for i := range items {
			items[i] = overlap(w[i], echoedItems[i])
		}
		return items
	}
	return echoed
}

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}

// Data converts one of Kubernetes' or Flux's typed objects to decoded data.
func Data(typed any) (Map, error) {
	var data map[string]any
	err := convert(typed, &data)
	return data, err
}
