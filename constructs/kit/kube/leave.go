package kube

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
)

// Leave drops a field that another controller is to write, by a path as Drop takes it, and notes it in Left.
// It reports whether the object had the field, apart from its identity.
func (o *Object) Leave(fieldPath string) bool {
	rest, dropped := o.Body.Drop(fieldPath)
	if !dropped || NewObject(rest, o.Position).ID != o.ID {
		return false
	}
	o.Left = slices.Concat(o.Left, droppedPaths(map[string]any(o.Body), map[string]any(rest), nil))
	o.Body = rest
	return true
}

// droppedPaths lists the keys of before that Drop took out to give after.
func droppedPaths(before, after any, path []string) (paths [][]string) {
	for step, value := range jsondata.Children(before) {
		below := append(slices.Clip(path), step)
		if kept, found := jsondata.Child(after, step); found {
			paths = append(paths, droppedPaths(value, kept, below)...)
		} else {
			paths = append(paths, below)
		}
	}
	return paths
}
