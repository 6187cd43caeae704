package chart

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/sprig/v3"
	prettyyaml "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// functions take the place of those that Helm gives to templates.
type functions = template.FuncMap

var sprigFunctions = sync.OnceValue(func() functions {
	funcs := sprig.TxtFuncMap()
	// Helm removes or replaces these.
	for _, name := range []string{"env", "expandenv", "getHostByName", "fail", "fromJson"} {
		delete(funcs, name)
	}
	return funcs
})

// sortedMapFunctions gives keys and values one of the orders that Helm leaves to chance.
func sortedMapFunctions() functions {
	return functions{
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}

// builtins are those of text/template's own functions that look into their arguments.
var builtins = []string{"eq", "ne", "lt", "le", "gt", "ge", "len", "index", "slice", "html", "js", "urlquery"}

// builtinCall is the dot of a template that calls one of them, which is the only way to reach it.
type builtinCall struct {
	Args   []any
	result any
}

// Keep takes the call's result.
func (c *builtinCall) Keep(result any) string {
	c.result = result
	return ""
}

func builtin(name string) func(...any) (any, error) {
	byArity := map[int]*template.Template{}
	return func(args ...any) (any, error) {
		if byArity[len(args)] == nil {
			call := name
			for i := range args {
				call += fmt.Sprintf(" (index .Args %d)", i)
			}
			byArity[len(args)] = template.Must(template.New(name).Parse("{{.Keep (" + call + ")}}"))
		}
		call := &builtinCall{Args: args}
		err := byArity[len(args)].Execute(io.Discard, call)
		return call.result, err
	}
}

// encoders returns the functions that put text in quotes. They do as Helm's, and write stand-ins with an escape.
func encoders() functions {
	funcs := functions{
		"quote": func(args ...any) string {
			return escape(sprigFunctions()["quote"].(func(...any) string)(args...), asText)
		},
	}
	for name, encode := range map[string]func(any) (string, error){
		"Json":       escaping(json.Marshal),
		"PrettyJson": escaping(func(data any) ([]byte, error) { return json.MarshalIndent(data, "", "  ") }),
		"RawJson":    escaping(rawJSON),
		"Toml":       escaping(toml.Marshal),
		"Yaml":       toYAML,
		"YamlPretty": toPrettyYAML,
	} {
		funcs["mustTo"+name] = encode
		funcs["to"+name] = func(data any) string {
			text, _ := encode(data)
			return text
		}
	}
	return funcs
}

// escape marks the stand-ins of quoted text. Those that may be other than text take a new form.
func escape(quoted, form string) string {
	quoted = strings.ReplaceAll(quoted, opening+plainLetter+asValue, opening+escapedLetter+form)
	return strings.ReplaceAll(quoted, opening+plainLetter, opening+escapedLetter)
}

func escaping(marshal func(any) ([]byte, error)) func(any) (string, error) {
	return func(data any) (string, error) {
		encoded, err := marshal(data)
		return escape(string(encoded), asData), err
	}
}

func rawJSON(data any) ([]byte, error) {
	text, err := sprigFunctions()["mustToRawJson"].(func(any) (string, error))(data)
	return []byte(text), err
}

// toYAML has each string with a stand-in written in double quotes, where any value is safe once it is escaped. A
// control character forces those.
func toYAML(data any) (string, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return "", err
	}
	encoded, err = yaml.JSONToYAML(bytes.ReplaceAll(encoded, []byte(opening+plainLetter), []byte(opening+`\u0001`)))
	text := strings.ReplaceAll(strings.TrimSuffix(string(encoded), "\n"), opening+`\x01`, opening+plainLetter)
	return escape(text, asData), err
}

func toPrettyYAML(data any) (string, error) {
	var out strings.Builder
	encoder := prettyyaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(data)
	if strings.Contains(out.String(), opening) {
		return toYAML(data)
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}
