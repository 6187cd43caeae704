package chart

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// checkBranches finds the values that steer the templates through if, with or a subchart's condition, which call no
// function. A value that is printed is taken not to be empty. A boolean, or one that is printed nowhere, must make no
// difference.
func (r *rendering) checkBranches(output map[string]string) error {
	printed := map[*standIn]bool{}
	for _, text := range output {
		for _, word := range standInPattern.FindAllString(text, -1) {
			for found := r.standIns.in(word); found != nil; found = found.source {
				printed[found] = true
			}
		}
	}
	var problems problem.List
	for _, s := range r.standIns.all[:r.standIns.given] {
		var empty any = ""
		if r.isBoolean(s) {
			empty = false
		} else if printed[s] {
			continue
		}
		if !s.alone {
			continue
		}
		if file := r.steered(output, s, empty); file != "" {
			problems.Field(s.field(), "is known only to Terraform, but decides what %s renders%s", file, onlyPrinting)
		}
	}
	return problems.Err()
}

// isBoolean goes by a variable's type, or by the chart's own default.
func (r *rendering) isBoolean(s *standIn) bool {
	_, hasBooleanDefault := kube.Map(r.root.Values).Get(s.path...).(bool)
	return hasBooleanDefault || strings.HasPrefix(expr.Split(s.text)[0].Text, "tobool(")
}

var quoting = strings.NewReplacer(`"`, "", `\`, "", " ", "", "\n", "")

// steered returns a template that does more than print another value in the place of a stand-in, if there is one.
func (r *rendering) steered(output map[string]string, s *standIn, value any) string {
	others, err := r.again(replaceWord(r.values, s.word, value).(map[string]any), r.chance.repeating())
	if err != nil {
		// The chart requires the value.
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(output)) {
		expected := standInPattern.ReplaceAllStringFunc(output[name], func(word string) string {
			if r.standIns.in(word) == s {
				return fmt.Sprint(value)
			}
			return word
		})
		if quoting.Replace(expected) != quoting.Replace(others[name]) {
			return r.shown(name)
		}
	}
	return ""
}

func replaceWord(data any, word string, value any) any {
	switch v := data.(type) {
	case string:
		if v == word {
			return value
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = replaceWord(item, word, value)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			fields[key] = replaceWord(item, word, value)
		}
		return fields
	}
	return data
}
