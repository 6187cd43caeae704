package terraformrun

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

const variablePrefix = "TF_VAR_"

// checkedVariables returns the values, having compared them with what the module declares. A chart leaves
// required ones to whoever installs it.
func (r *run) checkedVariables(needAll bool) map[string]any {
	values := r.Map("variables", r.Variables)
	declared := r.module.variables
	if declared == nil {
		return values
	}
	known := slices.Sorted(maps.Keys(declared))
	unknown := func(field, name string) {
		if _, exists := declared[name]; !exists {
			r.Problems.Field(field+"."+name, "the module has no such variable%s", problem.Suggest(name, known))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		unknown("variables", name)
		switch values[name].(type) {
		case []any, map[string]any:
			if v, exists := declared[name]; exists && !v.parsed {
				r.Problems.Field("variables."+name, "is a list or a map, but the module would read it as a string; "+
					"give its variable a type at %s", v.position)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.SecretVariables)) {
		unknown("secretVariables", name)
	}
	for _, name := range known {
		if needAll && declared[name].required && values[name] == nil && !r.setElsewhere(name) {
			r.Problems.Field("variables",
				"the module requires %s (%s), which has no value", name, declared[name].position)
		}
	}
	return values
}

func (r *run) setElsewhere(name string) bool {
	_, isSecret := r.SecretVariables[name]
	_, isCredential := r.Credentials[variablePrefix+name]
	_, isInEnvironment := r.Env[variablePrefix+name]
	return isSecret || isCredential || isInEnvironment
}

// variableEnvironment encodes values as Terraform reads TF_VAR_: text as it is for a simple type, and
// otherwise an expression, in which $ and % could open a template.
func (r *run) variableEnvironment(values map[string]any) []environmentVariable {
	encoded := map[string]string{}
	for name, value := range values {
		text, isText := value.(string)
		switch {
		case value == nil:
			continue
		case !isText || expr.IsValue(text) || r.module.variables[name].parsed:
			text = expr.ReplaceAll(expr.ReplaceAll(expr.JSON(value), '$', `\u0024`), '%', `\u0025`)
		}
		encoded[variablePrefix+name] = text
	}
	return plainEnvironment(encoded)
}
