package chart

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// checkSchemas checks values against values.schema.json, of a chart and its subcharts. Helm's own check gives only
// text, could not pass over a stand-in, and would fetch what a schema refers to without a pin.
func (r *rendering) checkSchemas(c *chartv2.Chart, values map[string]any, field string) error {
	var problems problem.List
	if c.Schema != nil {
		file := r.shown(path.Join(c.ChartFullPath(), "values.schema.json"))
		schema, err := remote.Once(r.store, schemaKey{r.Chart, file}, func() (*jsonschema.Schema, error) {
			return compile(r.store, c.Schema)
		})
		if err != nil {
			return problem.InFile(problem.Position{File: file}, "%v", err)
		}
		if invalid, isInvalid := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); isInvalid {
			for _, fault := range r.faults(invalid, values) {
				text := r.standIns.describe(fault.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
				problems.Field(strings.Join(append([]string{field}, fault.InstanceLocation...), "."), "%s, says %s", text, file)
			}
		}
	}
	for _, subchart := range c.Dependencies() {
		if own, isMap := values[subchart.Name()].(map[string]any); isMap {
			problems.Add("", r.checkSchemas(subchart, own, field+"."+subchart.Name()))
		}
	}
	slices.SortStableFunc(problems, func(a, b problem.Problem) int { return strings.Compare(a.Field, b.Field) })
	return problems.Err()
}

// faults lists the causes of an error, but for those that a value may not have once Terraform knows it.
func (r *rendering) faults(err *jsonschema.ValidationError, values kube.Map) (found []*jsonschema.ValidationError) {
	value, _ := values.Find(strings.Join(err.InstanceLocation, "."))
	if text, _ := value.(string); r.standIns.in(text) != nil {
		return nil
	}
	if len(err.Causes) == 0 {
		return []*jsonschema.ValidationError{err}
	}
	for _, cause := range err.Causes {
		faults := r.faults(cause, values)
		switch err.ErrorKind.(type) {
		case *kind.AnyOf, *kind.OneOf:
			if faults == nil {
				return nil
			}
		}
		found = append(found, faults...)
	}
	return found
}

type schemaKey struct {
	chart *Chart
	file  string
}

func compile(store *remote.Store, content []byte) (*jsonschema.Schema, error) {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(pinnedSchemas{store})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// pinnedSchemas loads what a schema refers to.
type pinnedSchemas struct{ store *remote.Store }

func (p pinnedSchemas) Load(address string) (any, error) {
	if strings.HasPrefix(address, "urn:") {
		// As in Helm, it allows anything.
		return true, nil
	}
	if !remote.IsURL(address) {
		return nil, errors.New("a schema may refer only to itself and to the web")
	}
	content, err := p.store.URL(address)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(content))
}
