package chart

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/sourcegraph/conc/iter"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/helmtext"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// Object is one that a chart renders. Its text is literal, but for the tokens that came in values.
type Object struct {
	kube.Object
	// Stage says when Helm would apply it.
	Stage Stage
	// Unsettled says that Refusals finds something in the body.
	Unsettled bool

	// source is the text of its template.
	source string
}

// Locate returns the object's template, with the line of a path's last key if that is written there just once.
func (o *Object) Locate(path ...string) problem.Position {
	if len(path) == 0 {
		return o.Position
	}
	return problem.Position{File: o.Position.File, Line: cmp.Or(onlyLine(o.source, path[len(path)-1]+":"), o.Position.Line)}
}

// onlyLine returns the number of the one line that starts with some text, or else 0.
func onlyLine(source, start string) (found int) {
	number := 0
	for line := range strings.Lines(source) {
		number++
		if !strings.HasPrefix(strings.Trim(line, " -\r\n")+"\n", start) {
			continue
		}
		if found != 0 {
			return 0
		}
		found = number
	}
	return found
}

// parse returns the objects of the templates' output, less the hooks that never run.
func (r *rendering) parse(enabled *chartv2.Chart, output map[string]string) ([]Object, error) {
	sources := map[string]string{}
	addSources(sources, enabled)
	names := slices.Sorted(maps.Keys(output))
	parsed, err := iter.MapErr(names, func(name *string) ([]Object, error) {
		return r.decode(*name, sources[*name], r.standIns.quotedAsText(output[*name]))
	})
	objects := slices.Concat(parsed...)
	for i := range objects {
		objects[i].Stage = stageOf(&objects[i].Object)
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return o.Stage == never }), err
}

func addSources(sources map[string]string, c *chartv2.Chart) {
	for _, file := range c.Templates {
		sources[path.Join(c.ChartFullPath(), file.Name)] = string(file.Data)
	}
	for _, subchart := range c.Dependencies() {
		addSources(sources, subchart)
	}
}

func (r *rendering) decode(name, source, text string) (objects []Object, err error) {
	file := r.shown(name)
	// Helm splits in a way of its own, which forgives a template that leaves no line break after ---.
	documents := releaseutil.SplitManifests(text)
	keys := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	for _, key := range keys {
		bodies, err := helmtext.Objects([]byte(documents[key]))
		if err != nil {
			return nil, problem.InFile(problem.Position{File: file},
				"does not render Kubernetes objects in YAML; in its output: %s", r.standIns.describe(err.Error()))
		}
		for _, body := range bodies {
			position := problem.Position{File: file, Line: onlyLine(source, "kind: "+body.String("kind")+"\n")}
			objects = append(objects, Object{Object: kube.NewObject(body, position), source: source})
		}
	}
	return objects, nil
}

type definitionsKey struct {
	chart *Chart
	file  string
}

// definitions returns what crds/ holds. Of two copies of an object, Helm installs the first.
func (r *rendering) definitions(enabled *chartv2.Chart) ([]Object, error) {
	parsed, err := iter.MapErr(enabled.CRDObjects(), func(file *chartv2.CRD) ([]Object, error) {
		return remote.Once(r.store, definitionsKey{r.Chart, file.Filename}, func() ([]Object, error) {
			text := string(file.File.Data)
			objects, err := r.decode(file.Filename, text, text)
			for i, o := range objects {
				body := jsondata.MapStrings(map[string]any(o.Body), expr.Literal).(map[string]any)
				objects[i].Object, objects[i].Stage = kube.NewObject(body, o.Position), Definitions
			}
			return objects, err
		})
	})
	seen := map[kube.ID]bool{}
	var distinct []Object
	for _, o := range slices.Concat(parsed...) {
		if !seen[o.ID] {
			seen[o.ID] = true
			distinct = append(distinct, o)
		}
	}
	return distinct, err
}

// settle puts tokens in the place of stand-ins.
func (r *rendering) settle(objects []Object) ([]Object, error) {
	var problems problem.List
	for i := range objects {
		o := &objects[i]
		identity := strings.Join([]string{o.Body.String("apiVersion"), o.Kind, o.Namespace, o.Name}, " ")
		if found := r.standIns.in(identity); found != nil {
			problems.At(o.Position, "%s: its name, namespace and kind must be known at synthesis, and %s",
				r.standIns.describe(o.String()), found.isDeferred())
		}
		o.Object = kube.NewObject(jsondata.MapStrings(map[string]any(o.Body), r.standIns.resolve).(map[string]any), o.Position)
		o.Unsettled = Refusals(o.Body) != nil
	}
	return objects, problems.Err()
}
