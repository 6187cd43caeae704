// Package reference generates the project file's JSON Schema and its reference page from the config structs
// and their comments. Its test keeps the committed copies current.
package reference

import (
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/stacks"
)

var (
	project  = reflect.TypeFor[stacks.Project]()
	duration = reflect.TypeFor[time.Duration]()
	module   = path.Dir(project.PkgPath()) + "/"
)

// Reference is what the source says of every type that a project file can hold.
type Reference struct {
	root string
	// structs come in the order in which a reader meets them, and paths says under which keys.
	structs []reflect.Type
	paths   map[reflect.Type][]string
	// comments is keyed by folder.Type and folder.Type.Field.
	comments map[string]string
}

// Read reads the source of the module whose folder is root.
func Read(root string) (*Reference, error) {
	var source jsonschema.Reflector
	for _, folder := range []string{"constructs", "stacks"} {
		if err := source.AddGoComments("", path.Join(root, folder), jsonschema.WithFullComment()); err != nil {
			return nil, err
		}
	}
	r := &Reference{root: root, paths: map[reflect.Type][]string{}, comments: source.CommentMap}
	r.visit(project, "")
	return r, nil
}

func ours(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), module) }

func (r *Reference) visit(t reflect.Type, keyPath string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		r.visit(t.Elem(), keyPath)
	case kind == reflect.Slice:
		r.visit(t.Elem(), keyPath+"[]")
	case kind == reflect.Map:
		r.visit(t.Elem(), keyPath+".NAME")
	case r.paths[t] != nil:
		r.paths[t] = append(r.paths[t], keyPath)
	case kind == reflect.Struct && ours(t):
		r.paths[t] = []string{keyPath}
		r.structs = append(r.structs, t)
		if t == reflect.TypeFor[stacks.Stack]() {
			keyPath = "" // paths are given from the stack down
		}
		for _, field := range configfile.Fields(t) {
			r.visit(field.Type, strings.TrimPrefix(keyPath+"."+field.Key, "."))
		}
	}
}

func (r *Reference) folder(t reflect.Type) string {
	return path.Join(r.root, strings.TrimPrefix(t.PkgPath(), module))
}

// comment returns what is written above a type, or one of its fields, as one line.
func (r *Reference) comment(t reflect.Type, field string) string {
	key := strings.TrimSuffix(r.folder(t)+"."+t.Name()+"."+field, ".")
	return strings.Join(strings.Fields(r.comments[key]), " ")
}

// constants lists the values that are declared for a string type, which reflection cannot see.
func (r *Reference) constants(t reflect.Type) (values []string) {
	if t.Kind() != reflect.String || !ours(t) {
		return nil
	}
	declaration := regexp.MustCompile(`(?m)^(?:const |\t)[A-Z]\w* +` + t.Name() + ` += "(.*?)"`)
	names, _ := filepath.Glob(filepath.Join(r.folder(t), "*.go"))
	for _, name := range names {
		source, _ := os.ReadFile(name) // Read has parsed it
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			values = append(values, match[1])
		}
	}
	return values
}

// goOnly matches the sentences that say nothing to a reader of the project file.
var goOnly = regexp.MustCompile(` In Go it [^.]*\.`)

// describe returns a field's comment, with the key in place of the Go name that opens it.
func (r *Reference) describe(field configfile.Field) string {
	comment := goOnly.ReplaceAllString(r.comment(field.Owner, field.Name), "")
	comment = strings.ReplaceAll(comment, "the construct's id", "its name in this file")
	if rest, named := strings.CutPrefix(comment, field.Name+" "); named {
		return "`" + field.Key + "` " + rest
	}
	return comment
}

// Uncommented lists the fields that have no comment.
func (r *Reference) Uncommented() (names []string) {
	for _, t := range r.structs {
		for _, field := range configfile.Fields(t) {
			if r.describe(field) == "" {
				names = append(names, field.Owner.String()+"."+field.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
