// Package reference generates the project file's JSON Schema and its reference page from the config structs
// and their comments. Its test keeps the committed copies current.
package reference

import (
	"encoding"
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// comments is keyed by package.Type and package.Type.Field, and constants by package.Type.
	comments  map[string]string
	constants map[string][]string
	parsed    map[string]bool
}

// Read reads the source of the module whose folder is root.
func Read(root string) (*Reference, error) {
	r := &Reference{root: root, paths: map[reflect.Type][]string{}, comments: map[string]string{}, constants: map[string][]string{}, parsed: map[string]bool{}}
	return r, r.visit(project, "")
}

func ours(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), module) }

func (r *Reference) visit(t reflect.Type, keyPath string) error {
	switch t.Kind() {
	case reflect.Pointer:
		return r.visit(t.Elem(), keyPath)
	case reflect.Slice:
		return r.visit(t.Elem(), keyPath+"[]")
	case reflect.Map:
		return r.visit(t.Elem(), keyPath+".NAME")
	}
	if t.Kind() != reflect.Struct || !ours(t) {
		return nil
	}
	if r.paths[t] = append(r.paths[t], keyPath); len(r.paths[t]) > 1 {
		return nil
	}
	if r.structs = append(r.structs, t); t == reflect.TypeFor[stacks.Stack]() {
		keyPath = "" // paths are given from the stack down
	}
	for _, field := range configfile.Fields(t) {
		if err := r.parse(field.Owner.PkgPath()); err != nil {
			return err
		}
		if err := r.visit(field.Type, strings.TrimPrefix(keyPath+"."+field.Key, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reference) parse(importPath string) error {
	if r.parsed[importPath] {
		return nil
	}
	r.parsed[importPath] = true
	names, _ := filepath.Glob(filepath.Join(r.root, strings.TrimPrefix(importPath, module), "*.go"))
	set := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(set, name, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(set, files, importPath)
	if err != nil {
		return err
	}
	for _, declared := range pkg.Types {
		name := pkg.Name + "." + declared.Name
		r.comments[name] = oneLine(declared.Doc)
		if fields, isStruct := declared.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType); isStruct {
			for _, field := range fields.Fields.List {
				for _, fieldName := range field.Names {
					r.comments[name+"."+fieldName.Name] = oneLine(field.Doc.Text())
				}
			}
		}
		for _, group := range declared.Consts {
			for _, spec := range group.Decl.Specs {
				for _, value := range spec.(*ast.ValueSpec).Values {
					if literal, isLiteral := value.(*ast.BasicLit); isLiteral {
						text, _ := strconv.Unquote(literal.Value)
						r.constants[name] = append(r.constants[name], text)
					}
				}
			}
		}
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// goOnly matches the sentences that say nothing to a reader of the project file.
var goOnly = regexp.MustCompile(` In Go it [^.]*\.`)

// describe returns a field's comment, with the key in place of the Go name that opens it.
func (r *Reference) describe(field configfile.Field) string {
	comment := goOnly.ReplaceAllString(r.comments[field.Owner.String()+"."+field.Name], "")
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

// hasShortForm reports whether a scalar may stand for a struct.
func hasShortForm(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	_, byScalar := pointer.MethodByName("UnmarshalScalar")
	return byScalar || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) || pointer.Implements(reflect.TypeFor[json.Unmarshaler]())
}
