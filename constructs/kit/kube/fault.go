package kube

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Fault is something wrong at a path inside an object. It never quotes a Secret's value.
type Fault struct {
	Path    []string
	Message string
	// Unknown marks a field or kind that a newer cluster might know.
	Unknown bool
}

// Suggests reports whether the message ends in a likely correction.
func (f Fault) Suggests() bool { return strings.HasSuffix(f.Message, "?") }

// UnknownField is the fault of a field that is not among those known at its place.
func UnknownField(path, known []string) Fault {
	hint := problem.Suggest(path[len(path)-1], known)
	return Fault{Path: path, Message: "unknown field " + PathText(path) + hint, Unknown: true}
}

// Mistyped is the fault of a value that is not what is wanted, such as "a string".
func Mistyped(path []string, value any, want string) Fault {
	got, hint := "a number", ""
	switch value.(type) {
	case nil:
		got = "null"
	case string:
		got = "a string"
	case bool:
		got = "true or false"
	case float64:
		got = "a decimal"
	case []any:
		got = "a list"
	case map[string]any:
		got = "a map"
	}
	if want == "a string" && got != "a list" && got != "a map" && got != "null" {
		hint = "; quote it"
	}
	return Fault{Path: path, Message: fmt.Sprintf("%s must be %s, not %s%s", PathText(path), want, got, hint)}
}

// PathText spells a path of keys and indexes for a message, as in spec.ports[0].name.
func PathText(path []string) string {
	var out strings.Builder
	for i, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			out.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			out.WriteByte('.')
		}
		out.WriteString(expr.Plain(step))
	}
	return out.String()
}
