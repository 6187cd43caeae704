package chart

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// DefaultKubeVersion is the version whose types fluxstack checks objects against.
const DefaultKubeVersion = "1.36.0"

// Settings are all that templates see, beside the chart.
type Settings struct {
	// Name and Namespace are those of the release.
	Name, Namespace string
	// Values are decoded data, and may hold tokens.
	Values map[string]any
	// KubeVersion defaults to DefaultKubeVersion.
	KubeVersion string
	// APIVersions add to Kubernetes' own.
	APIVersions []string
}

type renderKey struct {
	chart    *Chart
	settings string
}

// Render returns the chart's objects, with its crds/ and the hooks of an install or upgrade. Stacks share them, and
// must not change them. Problems that name no file are under the fields values and kubeVersion.
func (c *Chart) Render(settings Settings) ([]Object, error) {
	text := fmt.Sprintf("%q %q %q %q %s",
		settings.Name, settings.Namespace, settings.KubeVersion, settings.APIVersions, expr.JSON(settings.Values))
	return remote.Once(c.store, renderKey{c, text}, func() ([]Object, error) {
		r := &rendering{Chart: c, settings: settings, standIns: &standIns{}}
		r.values = r.standIns.putIn(settings.Values, nil).(map[string]any)
		return r.objects()
	})
}

// rendering is the work on one chart with one set of values.
type rendering struct {
	*Chart
	settings Settings
	// values are as Helm would read them from a file, with a stand-in for each that only Terraform knows.
	values   map[string]any
	standIns *standIns
	chance   chance
}

func (r *rendering) objects() ([]Object, error) {
	if err := r.checkPlaces(); err != nil {
		return nil, err
	}
	enabled, context, err := r.prepare(r.values)
	if err != nil {
		return nil, err
	}
	if err := r.checkSchemas(enabled, context["Values"].(common.Values), "values"); err != nil {
		return nil, err
	}
	output, err := r.execute(enabled, context, r.chance.recording())
	if err != nil {
		return nil, err
	}
	templated, err := r.parse(enabled, output)
	if err != nil {
		return nil, err
	}
	if err := r.checkBranches(output); err != nil {
		return nil, err
	}
	if err := r.markChance(enabled, templated); err != nil {
		return nil, err
	}
	definitions, err := r.definitions(enabled)
	if err != nil {
		return nil, err
	}
	templated, err = r.settle(templated)
	return slices.Concat(definitions, inHookOrder(templated)), err
}

// prepare returns a copy of the chart with the subcharts that values enable, and the dot of its templates.
func (r *rendering) prepare(values map[string]any) (*chartv2.Chart, common.Values, error) {
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, nil, err
	}
	enabled := clone(r.root)
	if err := chartutil.ProcessDependencies(enabled, values); err != nil {
		return nil, nil, problem.Problem{Field: "values", Message: r.standIns.describe(err.Error())}
	}
	release := common.ReleaseOptions{Name: r.settings.Name, Namespace: r.settings.Namespace, Revision: 1, IsInstall: true}
	context, err := util.ToRenderValuesWithSchemaValidation(enabled, values, release, capabilities, true)
	if err != nil {
		return nil, nil, problem.Problem{Field: "values", Message: r.standIns.describe(err.Error())}
	}
	return enabled, context, nil
}

func (r *rendering) capabilities() (*common.Capabilities, error) {
	text := cmp.Or(r.settings.KubeVersion, DefaultKubeVersion)
	version, err := common.ParseKubeVersion(text)
	if err != nil {
		return nil, problem.Problem{Field: "kubeVersion", Message: fmt.Sprintf("%q is not a version, such as 1.34.0", text)}
	}
	if needed := r.root.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, version.String()) {
		message := fmt.Sprintf("is %s, and the chart needs Kubernetes %s", text, needed)
		return nil, problem.Problem{Field: "kubeVersion", Message: message}
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.settings.APIVersions)
	return capabilities, nil
}

// execute returns the text of each template but the notes. They run, since charts check their values there, unless
// some of those are not known yet.
func (r *rendering) execute(enabled *chartv2.Chart, context common.Values, chance functions) (map[string]string, error) {
	funcs := sortedMapFunctions()
	maps.Copy(funcs, chance)
	if len(r.standIns.all) > 0 {
		dropNotes(enabled)
		funcs = r.standIns.guard(funcs)
	}
	// With no client, lookup finds nothing.
	output, err := engine.Engine{CustomTemplateFuncs: funcs}.Render(enabled, context)
	if err != nil {
		return nil, r.templateProblem(err)
	}
	maps.DeleteFunc(output, func(name, _ string) bool { return isNotes(name) })
	return output, nil
}

// again renders once more. Templates may change their values, so it starts afresh.
func (r *rendering) again(values map[string]any, chance functions) (map[string]string, error) {
	enabled, context, err := r.prepare(values)
	if err != nil {
		return nil, err
	}
	return r.execute(enabled, context, chance)
}

func isNotes(name string) bool { return strings.HasSuffix(name, "NOTES.txt") }

func dropNotes(c *chartv2.Chart) {
	c.Templates = slices.DeleteFunc(slices.Clone(c.Templates), func(file *common.File) bool { return isNotes(file.Name) })
	for _, subchart := range c.Dependencies() {
		dropNotes(subchart)
	}
}

var (
	templateLine = regexp.MustCompile(`([^\s(]+/templates/[^\s:]+):(\d+)(?::\d+)?(?:\):|:)?\s*`)
	executing    = regexp.MustCompile(`^executing "[^"]*" `)
)

// templateProblem places an error of Helm's at the innermost template that it names.
func (r *rendering) templateProblem(err error) error {
	text := r.standIns.describe(err.Error())
	places := templateLine.FindAllStringSubmatchIndex(text, -1)
	if places == nil {
		return problem.InFile(problem.Position{File: path.Clean(r.folder)}, "%s", text)
	}
	last := places[len(places)-1]
	line, _ := strconv.Atoi(text[last[4]:last[5]])
	message := strings.Join(strings.Fields(executing.ReplaceAllString(text[last[1]:], "")), " ")
	if strings.HasPrefix(text, "parse error") {
		message = "is not a valid template: " + message
	}
	return problem.InFile(problem.Position{File: r.shown(text[last[2]:last[3]]), Line: line}, "%s", message)
}
