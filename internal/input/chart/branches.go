package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// checkPlaces refuses the values that Helm itself must look into, before any template runs.
func (r *rendering) checkPlaces() error {
	var problems problem.List
	switches := map[string]string{}
	addSwitches(switches, r.root, "values.")
	for _, s := range r.standIns.all[:r.standIns.given] {
		fields, _ := defaultAt(r.root, s.path).(map[string]any)
		if subchart := switches[s.field()]; subchart != "" {
			problems.Field(s.field(), "is known only to Terraform, but decides whether the subchart %s is rendered", subchart)
		} else if s.whole != "" && len(fields) > 0 {
			problems.Field(s.field(), "is known only to Terraform, so the chart's defaults for it cannot be merged in; "+
				"give each of its keys a value")
		}
	}
	return problems.Err()
}

// addSwitches notes the subchart that each condition and tag turns on or off.
func addSwitches(switches map[string]string, c *chartv2.Chart, prefix string) {
	for _, dependency := range c.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			switches[prefix+strings.TrimSpace(condition)] = dependency.Name
		}
		for _, tag := range dependency.Tags {
			switches["values.tags."+tag] = dependency.Name
		}
	}
	for key, subchart := range subchartsByKey(c) {
		addSwitches(switches, subchart, prefix+key+".")
	}
}

// subchartsByKey returns a chart's subcharts by the keys that hold their values.
func subchartsByKey(c *chartv2.Chart) map[string]*chartv2.Chart {
	byKey := map[string]*chartv2.Chart{}
	for _, subchart := range c.Dependencies() {
		byKey[subchart.Name()] = subchart
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == subchart.Name() {
				byKey[cmp.Or(dependency.Alias, dependency.Name)] = subchart
			}
		}
	}
	return byKey
}

// defaultAt returns what the values.yaml of a chart, or else of the subchart that a path leads into, has there.
func defaultAt(c *chartv2.Chart, path []string) any {
	found := kube.Map(c.Values).Get(path...)
	subcharts := subchartsByKey(c)
	for _, key := range slices.Sorted(maps.Keys(subcharts)) {
		switch {
		case found != nil || len(path) < 2:
		case path[0] == key:
			found = defaultAt(subcharts[key], path[1:])
		case path[0] == "global":
			found = defaultAt(subcharts[key], path)
		}
	}
	return found
}

// checkBranches finds the values that steer the templates through if or with, which call no function. A value that is
// printed is taken not to be empty. A boolean, or one that is printed nowhere, must make no difference.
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
	_, hasBooleanDefault := defaultAt(r.root, s.path).(bool)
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
			switch found := r.standIns.in(word); {
			case found == s:
				return fmt.Sprint(value)
			case found.source != nil:
				return computed
			}
			return word
		})
		if !fits(quoting.Replace(others[name]), strings.Split(quoting.Replace(expected), computed)) {
			return r.shown(name)
		}
	}
	return ""
}

// computed marks what a function made of a stand-in, such as a checksum. It changes with the value, and is no branch.
const computed = "\x00"

// fits reports whether text is the parts in order, with anything between them.
func fits(text string, parts []string) bool {
	rest, isThere := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || !isThere {
		return isThere && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, isThere = strings.Cut(rest, part)
		if !isThere {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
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
