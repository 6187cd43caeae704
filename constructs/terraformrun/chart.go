package terraformrun

import (
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
)

// chartTemplate encodes variables as variableEnvironment does. The objects come from a data file, so none of
// the module's text is taken for a template.
const chartTemplate = `{{- $run := .Files.Get "run.json" | fromJson }}
{{- $task := first $run.terraform.spec.taskOptions }}
{{- $env := $task.env | default list }}
{{- range $name, $value := .Values.variables }}
{{- if or (not (kindIs "string" $value)) (has $name $run.parsedVariables) }}
{{- $value = toJson $value | replace "$" "\\u0024" | replace "%" "\\u0025" }}
{{- end }}
{{- $env = append $env (dict "name" (print "TF_VAR_" $name) "value" (replace "$" "$$" $value)) }}
{{- end }}
{{- $_ := set $task "env" $env }}
{{- $_ = set $run.terraform.spec "backend" (replace "RELEASE_NAMESPACE" .Release.Namespace $run.terraform.spec.backend) }}
{{- range $run.terraform.spec.scmAuthMethods }}
{{- with .git.https }}{{ $_ = set .tokenSecretRef "namespace" $.Release.Namespace }}{{ end }}
{{- end }}
{{- with $run.module }}
---
{{ toJson . }}
{{- end }}
---
{{ toJson $run.terraform }}
`

func (r *run) writeChart() {
	r.Refuse("has no effect with chart, which applies nothing; give it to Helm as you install", map[string]bool{
		"namespace": r.Namespace != "", "wait": r.Wait != nil && *r.Wait, "timeout": r.Timeout != 0,
	})
	if len(r.Overrides) > 0 {
		r.Problems.Field("overrides", "has no effect with chart, which makes no Terraform resource")
	}
	r.Namespace = "RELEASE_NAMESPACE"
	values := map[string]any{}
	for name, value := range r.checkedVariables(false) {
		if value != nil {
			values[name] = value
		}
	}
	data := r.chartData()
	if jsondata.AnyString([]any{data, values}, expr.Deferred) {
		r.Problems.Field("chart", "cannot hold tokens, since Terraform never sees it")
	}
	indented := func(data any) ([]byte, error) { return json.MarshalIndent(data, "", "  ") }
	folder := "helm/" + r.Name + "/"
	add := func(name string, encode func(any) ([]byte, error), data any) {
		content, err := encode(jsondata.MapStrings(data, expr.Plain))
		r.Problems.Add("chart", err)
		r.AddFile(folder+name, content)
	}
	add("Chart.yaml", yaml.Marshal, map[string]any{"apiVersion": "v2", "name": r.Name, "version": apply.ChartVersion})
	add("values.yaml", yaml.Marshal, map[string]any{"variables": values})
	add("values.schema.json", indented, r.chartSchema())
	add("run.json", indented, data)
	r.AddFile(folder+"templates/run.yaml", []byte(chartTemplate))
}

// chartVariables names the module's variables that the chart's values give.
func (r *run) chartVariables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.module.variables)), r.setElsewhere)
}

// chartData is what chartTemplate reads.
func (r *run) chartData() map[string]any {
	parsed := []any{}
	for _, name := range r.chartVariables() {
		if r.module.variables[name].parsed {
			parsed = append(parsed, name)
		}
	}
	terraform, configMap := r.bodies(nil)
	terraform = terraform.Without("metadata", "namespace")
	data := map[string]any{"terraform": map[string]any(terraform), "parsedVariables": parsed}
	if configMap != nil {
		configMap = configMap.Without("metadata", "namespace")
		// Helm would delete it first, and the tasks that clear the finalizer need it.
		data["module"] = map[string]any(configMap.With("keep", "metadata", "annotations", "helm.sh/resource-policy"))
	}
	return data
}

func (r *run) chartSchema() map[string]any {
	required, properties := []any{}, map[string]any{}
	for _, name := range r.chartVariables() {
		properties[name] = map[string]any{}
		if r.module.variables[name].required {
			required = append(required, name)
		}
	}
	variables := map[string]any{
		"type": "object", "properties": properties, "required": required,
		"additionalProperties": r.module.variables == nil,
	}
	return map[string]any{
		"type": "object", "required": []any{"variables"}, "properties": map[string]any{"variables": variables},
	}
}
