package reference

import (
	_ "embed"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

//go:embed intro.md
var intro string

var cellEscaper = strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;")

// Page returns the reference in Markdown, with a table for each struct.
func (r *Reference) Page() string {
	var page strings.Builder
	page.WriteString(intro)
	for _, t := range r.structs {
		fmt.Fprintf(&page, "\n## %s\n\n", r.title(t))
		if t != project {
			paths := slices.Clone(r.paths[t])
			paths[0] = r.fromShared(paths[0])
			fmt.Fprintf(&page, "Under `%s`. In Go, `%s`.", strings.Join(paths, "`, `"), t)
			if _, short, has := strings.Cut(r.comment(t, ""), "In the project file, "); has {
				page.WriteString(" Short form: " + short)
			}
			page.WriteString("\n\n")
		}
		page.WriteString("| Key | Type | Meaning |\n|---|---|---|\n")
		for _, field := range configfile.Fields(t) {
			meaning := cellEscaper.Replace(r.describe(field))
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", field.Key, r.typeName(field.Type), meaning)
		}
	}
	return page.String()
}

// title names a struct for its key or, if several keys share it, for its type.
func (r *Reference) title(t reflect.Type) string {
	name, _ := strings.CutSuffix(t.String(), ".Config")
	switch paths := r.paths[t]; {
	case t == project:
		return "Top level"
	case len(paths) == 1:
		return strings.NewReplacer(".NAME", "", "[]", "").Replace(r.fromShared(paths[0]))
	}
	return strings.ToLower(name[strings.IndexByte(name, '.')+1:])
}

// fromShared starts a path at the struct that holds its last key, if several keys share that one.
func (r *Reference) fromShared(path string) string {
	for _, t := range r.structs {
		key, isBelow := strings.CutPrefix(path, r.paths[t][0]+".")
		if isBelow && len(r.paths[t]) > 1 && !strings.Contains(key, ".") {
			return r.title(t) + "." + key
		}
	}
	return path
}

func (r *Reference) typeName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return r.typeName(t.Elem())
	case kind == reflect.Interface:
		return "anything"
	case kind == reflect.Struct && ours(t):
		return fmt.Sprintf("[%s](#%s)", r.title(t), strings.ToLower(strings.ReplaceAll(r.title(t), ".", "")))
	case kind == reflect.Struct:
		return "Kubernetes' " + t.Name()
	case kind == reflect.Slice:
		return "list of " + r.typeName(t.Elem())
	case kind == reflect.Map:
		return "map of " + r.typeName(t.Elem())
	case t == duration:
		return "duration"
	case r.constants(t) != nil:
		return "`" + strings.Join(r.constants(t), "`, `") + "`"
	case kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "boolean"
	}
	return "number"
}
