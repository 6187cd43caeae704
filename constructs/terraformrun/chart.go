package terraformrun

import (
	"encoding/json"
	"fmt"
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
	values := r.checkedVariables(false)
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	r.Namespace = "RELEASE_NAMESPACE"
	terraform, configMap := r.bodies(nil)
	parsed, required, properties := []any{}, []any{}, map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(r.module.variables)) {
		v := r.module.variables[name]
		if r.setElsewhere(name) {
			continue
		}
		if properties[name] = map[string]any{}; v.parsed {
			parsed = append(parsed, name)
		}
		if v.required {
			required = append(required, name)
		}
	}
	data := map[string]any{"terraform": map[string]any(terraform.Without("metadata", "namespace")), "parsedVariables": parsed}
	if configMap != nil {
		// Helm would delete it first, and the tasks that clear the finalizer need it.
		data["module"] = map[string]any(configMap.Without("metadata", "namespace").With("keep", "metadata", "annotations", "helm.sh/resource-policy"))
	}
	if values == nil {
		values = map[string]any{}
	}
	if jsondata.AnyString([]any{data, values}, expr.Deferred) {
		r.Problems.Field("chart", "cannot hold tokens, since Terraform never sees it")
	}
	schema := map[string]any{"type": "object", "required": []any{"variables"}, "properties": map[string]any{"variables": map[string]any{
		"type": "object", "properties": properties, "required": required, "additionalProperties": r.module.variables == nil,
	}}}
	indented := func(data any) ([]byte, error) { return json.MarshalIndent(data, "", "  ") }
	add := func(name string, encode func(any) ([]byte, error), data any) {
		content, err := encode(jsondata.MapStrings(data, expr.Plain))
		r.Problems.Add("chart", err)
		r.AddFile("helm/"+r.Name+"/"+name, content)
	}
	text := func(data any) ([]byte, error) { return fmt.Append(nil, data), nil }
	add("Chart.yaml", yaml.Marshal, map[string]any{"apiVersion": "v2", "name": r.Name, "version": apply.ChartVersion})
	add("values.yaml", yaml.Marshal, map[string]any{"variables": values})
	add("values.schema.json", indented, schema)
	add("run.json", indented, data)
	add("templates/run.yaml", text, chartTemplate)
}
