package kube

import (
	"slices"
	"strconv"
	"strings"
)

// A field path has dots between its steps, as in status.conditions.0.type or status.conditions[0].type.
// A key may hold dots itself.
var brackets = strings.NewReplacer(".[", ".", "[", ".", "]", "")

// Find returns the value at a field path.
func (m Map) Find(path string) (value any, found bool) {
	return find(map[string]any(m), brackets.Replace(path))
}

func find(data any, path string) (value any, found bool) {
	step, below, nested := strings.Cut(path, ".")
	switch v := data.(type) {
	case map[string]any:
		value, found = v[path]
		if found || !nested {
			return value, found
		}
		return find(v[step], below)
	case []any:
		index, err := strconv.Atoi(step)
		if err != nil || index < 0 || index >= len(v) {
			return nil, false
		}
		if !nested {
			return v[index], true
		}
		return find(v[index], below)
	}
	return nil, false
}

// Drop returns a copy without the field at a path, in which * stands for every item of a list.
func (m Map) Drop(path string) (rest Map, dropped bool) {
	data, dropped := drop(map[string]any(m), brackets.Replace(path))
	return data.(map[string]any), dropped
}

func drop(data any, path string) (rest any, dropped bool) {
	switch v := data.(type) {
	case map[string]any:
		if _, present := v[path]; present {
			return map[string]any(Map(v).Without(path)), true
		}
		if key, below, nested := strings.Cut(path, "."); nested {
			if changed, dropped := drop(v[key], below); dropped {
				return map[string]any(Map(v).With(changed, key)), true
			}
		}
	case []any:
		index, below, _ := strings.Cut(path, ".")
		items := slices.Clone(v)
		for i := range items {
			if index == "*" || index == strconv.Itoa(i) {
				var here bool
				items[i], here = drop(items[i], below)
				dropped = dropped || here
			}
		}
		return items, dropped
	}
	return data, false
}

// Copy returns a copy in which the field at a path, as Drop takes it, is as in another object, if both have it.
func (m Map) Copy(path string, from Map) Map {
	return copyField(map[string]any(m), map[string]any(from), brackets.Replace(path)).(map[string]any)
}

func copyField(data, from any, path string) any {
	step, below, nested := strings.Cut(path, ".")
	switch v := data.(type) {
	case map[string]any:
		source, _ := from.(map[string]any)
		if _, present := v[path]; present && source[path] != nil {
			return map[string]any(Map(v).With(source[path], path))
		}
		if nested && v[step] != nil {
			return map[string]any(Map(v).With(copyField(v[step], source[step], below), step))
		}
	case []any:
		source, _ := from.([]any)
		items := slices.Clone(v)
		for i := range min(len(items), len(source)) {
			if step == "*" || step == strconv.Itoa(i) {
				items[i] = copyField(items[i], source[i], below)
			}
		}
		return items
	}
	return data
}
