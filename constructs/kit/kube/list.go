package kube

import "strings"

// AsItemOf returns an item of a List with its kind, which the server leaves off the items of a typed one.
func (m Map) AsItemOf(list Map) Map {
	kind := strings.TrimSuffix(list.String("kind"), "List")
	if m["kind"] != nil || kind == "" {
		return m
	}
	return m.With(kind, "kind").With(list["apiVersion"], "apiVersion")
}
