package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/helmchart"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/input/chart"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Chart is a Helm chart to render. Its fields are those of manifestset.Chart, with the defaults filled in.
type Chart struct {
	helmchart.Reference
	Name, Namespace string
	ValuesFiles     []string
	Values          map[string]any
	KubeVersion     string
	APIVersions     []string
	// SkipHooks leaves the hooks out.
	SkipHooks bool
}

// readChart returns a chart's objects. Variables go into its values, and never into what it renders.
func readChart(b *kit.Builder, c *Chart, vars variables, field string) []*Object {
	earlier := len(b.Problems)
	c.check(b, field)
	values := c.values(b, vars, field)
	if len(b.Problems) > earlier {
		return nil
	}
	library := chart.Library{
		Store: cdk.RemoteOf(b.Scope),
		Read:  func(name string) (map[string][]byte, error) { return readFiles(b, name) },
	}
	loaded, err := library.Load(chart.Reference{
		Repository: c.Repository, Chart: c.Chart, Version: c.Version, Local: c.IsLocal(),
	})
	if err != nil {
		b.Problems.Add(field+".chart", err)
		return nil
	}
	rendered, err := loaded.Render(chart.Settings{
		Name: c.Name, Namespace: c.Namespace, Values: values, KubeVersion: c.KubeVersion, APIVersions: c.APIVersions,
	})
	if err != nil {
		b.Problems.Add(field, err)
		return nil
	}
	if c.SkipHooks {
		rendered = slices.DeleteFunc(slices.Clone(rendered), func(o chart.Object) bool { return o.Stage.IsHook() })
	}
	if len(rendered) == 0 {
		b.Problems.Field(field, "renders no objects")
	}
	return openRendered(b, c, rendered, field)
}

func (c *Chart) check(b *kit.Builder, field string) {
	b.Refuse("must be known at synthesis, which is when the chart is rendered", map[string]bool{
		field + ".repository": expr.Deferred(c.Repository), field + ".chart": expr.Deferred(c.Chart),
		field + ".version": expr.Deferred(c.Version), field + ".kubeVersion": expr.Deferred(c.KubeVersion),
		field + ".apiVersions": slices.ContainsFunc(c.APIVersions, expr.Deferred),
	})
	b.Problems.Add(field, c.Check().Err())
	b.Problems.Add(field+".name", helmchart.CheckName(c.Name))
	b.Problems.Add(field+".namespace", kube.CheckNamespace(c.Namespace))
	for _, name := range helmchart.Variables(field+".values", c.Values) {
		b.Problems.Field(name, "takes no variable; declare it under the set's vars, and write ${NAME} here")
	}
}

func (c *Chart) values(b *kit.Builder, vars variables, field string) map[string]any {
	values := map[string]any{}
	for i, name := range c.ValuesFiles {
		data, err := helmchart.ReadValues(b, name)
		b.Problems.Add(fmt.Sprintf("%s.valuesFiles.%d", field, i), err)
		values = jsondata.Merge(values, vars.inValues(b, field, data))
	}
	return jsondata.Merge(values, vars.inValues(b, field, b.Map(field+".values", c.Values)))
}

// inValues puts the variables in. One that is a whole value has its own type, since a config keeps no quotes.
func (vars variables) inValues(b *kit.Builder, field string, values map[string]any) map[string]any {
	return vars.substitute(withPlaceholders(values), func(key string) {
		b.Problems.Field(field+".values", "the variables make the key %s appear twice", expr.Plain(key))
	}).(map[string]any)
}

func withPlaceholders(data any) any {
	switch v := data.(type) {
	case string:
		if strings.HasPrefix(v, "${") && reference.FindString(v) == v {
			return yamldoc.Placeholder(v)
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withPlaceholders(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			fields[key] = withPlaceholders(value)
		}
		return fields
	}
	return data
}

func readFiles(b *kit.Builder, name string) (map[string][]byte, error) {
	// Helm adds this rule to those of .helmignore.
	names, err := helmchart.List(b, name, func(rules string) string { return rules + "\ntemplates/.?*" })
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, inner := range names {
		files[inner], err = b.ReadFile(path.Join(name, inner))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func openRendered(b *kit.Builder, c *Chart, rendered []chart.Object, field string) (found []*Object) {
	hasHooks := slices.ContainsFunc(rendered, func(o chart.Object) bool { return o.Stage.IsHook() })
	step := 0
	for i := range rendered {
		o := &rendered[i]
		opened := &Object{
			Chart: c, rendered: o, document: &yamldoc.Document{Position: o.Position},
			locator: func() func(...string) problem.Position { return o.Locate },
		}
		if i > 0 && (o.Stage.IsHook() || o.Stage != rendered[i-1].Stage) {
			step++
		}
		if hasHooks {
			opened.Hook = &apply.Hook{Chart: b.UniqueName + " " + field, Step: step, IsHook: o.Stage.IsHook()}
		}
		found = open(b, found, opened, map[string]any(o.Body))
	}
	return found
}

// RunsOnUpgrade reports whether the object is a hook that Helm would run at each upgrade.
func (o *Object) RunsOnUpgrade() bool { return o.rendered != nil && o.rendered.RunsOnUpgrade() }

// CheckRendered refuses the fields of a chart's object that differ from one rendering to the next, or that a template
// computed from a token, and a change to what makes it a hook. Call it with the body that is to be applied.
func (o *Object) CheckRendered(body kube.Map) (problems problem.List) {
	if o.rendered == nil {
		return nil
	}
	if key := o.rendered.ChangedHookKey(body); key != "" {
		problems.At(o.Locate("metadata", "annotations", key),
			"%s: a change to %s has no effect, as hooks are put in order when the chart is rendered. "+
				"Leave the object out with filter.exclude, and declare your own in another set", o.ID, key)
	}
	if !o.rendered.Unsettled {
		return problems
	}
	for _, refusal := range chart.Refusals(body) {
		problems.At(o.Locate(refusal.Path...), "%s: %s: %s", o.ID, strings.Join(refusal.Path, "."), refusal.Reason)
	}
	return problems
}
