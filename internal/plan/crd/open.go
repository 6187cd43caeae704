package crd

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
)

// openPaths lead to the values that synthesis cannot know: those that Terraform fills in, and those that are left to
// another controller. No fault may rest on one.
type openPaths [][]string

// deferredPaths counts a whole map as open if one of its keys is.
func deferredPaths(data any, path []string) (paths [][]string) {
	if text, _ := data.(string); expr.Deferred(text) {
		return [][]string{path}
	}
	for step, child := range jsondata.Children(data) {
		if expr.Deferred(step) {
			return [][]string{path}
		}
		paths = append(paths, deferredPaths(child, append(slices.Clip(path), step))...)
	}
	return paths
}

// covers reports whether the value at a path is open.
func (o openPaths) covers(path []string) bool {
	return slices.ContainsFunc(o, func(open []string) bool { return jsondata.Within(path, open) })
}

// touches reports whether all or part of the value at a path is open.
func (o openPaths) touches(path []string) bool {
	return o.covers(path) || slices.ContainsFunc(o, func(open []string) bool { return jsondata.Within(open, path) })
}

// inOpenChoice reports whether a path is under a oneOf, anyOf or the like that an open value takes part in. The
// validator then reports the faults of the alternative that it guesses was meant.
func (r resource) inOpenChoice(path []string) bool {
	for depth := range len(path) + 1 {
		s := r.at(path[:depth])
		if s == nil || s.ValueValidation == nil {
			continue
		}
		v := s.ValueValidation
		if len(v.OneOf)+len(v.AnyOf)+len(v.AllOf) > 0 && r.open.touches(path[:depth]) {
			return true
		}
	}
	return false
}
