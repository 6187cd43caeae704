package crd

import (
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
)

// resolve turns a path as the libraries print it, such as spec.rules[0].labels[a.b], into steps. A key may hold dots
// and brackets itself, so the data decides. What the data lacks is one last step.
func resolve(data any, name string) (path []string) {
	// This is how the libraries print the root.
	if name == "<nil>" {
		return nil
	}
	for name != "" && name != "." {
		step, rest := firstStep(data, name)
		path, name = append(path, step), rest
		data, _ = jsondata.Child(data, step)
	}
	return path
}

// firstStep takes the longest step of data that name starts with.
func firstStep(data any, name string) (step, rest string) {
	step, found := strings.TrimPrefix(name, "."), false
	for key := range jsondata.Children(data) {
		for _, spelling := range []string{key, "." + key, "[" + key + "]", ".[" + key + "]"} {
			after, starts := strings.CutPrefix(name, spelling)
			endsStep := after == "" || after[0] == '.' || after[0] == '['
			if starts && endsStep && spelling != "" && (!found || len(after) < len(rest)) {
				step, rest, found = key, after, true
			}
		}
	}
	return step, rest
}
