package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Var is what goes in for ${name}.
type Var struct {
	// Text may hold tokens.
	Text string
	// Whole goes in where ${name} is a whole, unquoted value, and may be a number or a boolean. The default is Text.
	Whole any
}

type variable struct {
	Var
	used bool
}

type variables map[string]*variable

var reference = regexp.MustCompile(`\$?\$\{[\w.-]+\}`)

// putIn returns a document's data with the variables in it, and no placeholder left.
func (vars variables) putIn(b *kit.Builder, document *yamldoc.Document) any {
	if len(vars) == 0 && !document.HasPlaceholder {
		return document.Data
	}
	return vars.substitute(document.Data, func(key string) {
		b.Problems.At(document.Position, "the variables make the key %s appear twice", expr.Plain(key))
	})
}

func (vars variables) checkUsed(b *kit.Builder) {
	// After a fault, a variable may be used in what could not be read.
	if slices.ContainsFunc(b.Problems, func(p problem.Problem) bool { return !strings.HasPrefix(p.Field, "vars.") }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if !vars[name].used {
			b.Problems.Field("vars."+name, "no source holds ${%s}", name)
		}
	}
}

// substitute returns a copy of data with the variables put in. It works on parsed values, so no variable
// can change the structure. Two keys that become one are reported.
func (vars variables) substitute(data any, collided func(key string)) any {
	switch v := data.(type) {
	case yamldoc.Placeholder:
		found := vars[string(v[2:len(v)-1])]
		if found == nil {
			return string(v)
		}
		found.used = true
		if found.Whole == nil {
			return found.Text
		}
		return found.Whole
	case string:
		return vars.inText(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = vars.substitute(item, collided)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			key = vars.inText(key)
			if _, taken := fields[key]; taken {
				collided(key)
			}
			fields[key] = vars.substitute(value, collided)
		}
		return fields
	}
	return data
}

// inText touches only declared names, so a script's own variables survive. $${name} gives ${name}.
func (vars variables) inText(text string) string {
	if len(vars) == 0 || !strings.Contains(text, "${") {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		found := vars[strings.Trim(match, "${}")]
		switch {
		case found == nil:
			return match
		case strings.HasPrefix(match, "$$"):
			return match[1:]
		}
		found.used = true
		return found.Text
	})
}
