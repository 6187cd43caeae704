package tffolder

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// variablesFile is one that Terraform loads by itself. It takes each string there literally.
const variablesFile = "fluxstack.auto.tfvars.json"

// WithVariables returns the folder with values for some of its input variables.
func (f *Folder) WithVariables(values map[string]any) (*Folder, error) {
	if len(values) == 0 {
		return f, nil
	}
	var declared []string
	for _, block := range f.InOrder() {
		if name, isVariable := strings.CutPrefix(block.Address, "var."); isVariable {
			declared = append(declared, name)
		}
	}
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(declared, name) {
			problems.Field("variables."+name, "%s declares no such variable%s", f.Name, problem.Suggest(name, declared))
		} else if expr.Deferred(expr.JSON(values[name])) {
			problems.Field("variables."+name, "must be known at synthesis; work it out in a local value of the folder")
		}
	}
	if _, isTaken := f.Files[variablesFile]; isTaken {
		problems.Field("variables", "go in %s, and %s has a file of that name; rename it", variablesFile, f.Name)
	}
	given := *f
	given.Files = maps.Clone(f.Files)
	given.Files[variablesFile] = tfdoc.File{Content: []byte(expr.Plain(expr.StrictJSON(values)) + "\n")}
	return &given, problems.Err()
}
