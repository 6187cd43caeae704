package chart_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/unicode/norm"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/chart"
)

var (
	text    = expr.Ref("text")
	number  = expr.Value("tonumber(8080)")
	boolean = expr.Value("tobool(false)")
)

var terraformFunctions = map[string]function.Function{
	"replace": stdlib.ReplaceFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	"jsonencode": stdlib.JSONEncodeFunc, "tostring": stdlib.MakeToFunc(cty.String),
	"tonumber": stdlib.MakeToFunc(cty.Number), "tobool": stdlib.MakeToFunc(cty.Bool),
	"base64encode": function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}}, Type: function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.StringVal(base64.StdEncoding.EncodeToString([]byte(args[0].AsString()))), nil
		},
	}),
}

// applied returns an object's data once Terraform knows that text has a value.
func applied(t *testing.T, o chart.Object, value string) (data kube.Map) {
	t.Helper()
	parsed, faults := hclsyntax.ParseExpression([]byte(expr.Quote(expr.StrictJSON(o.Body["data"]))), "", hcl.InitialPos)
	if faults.HasErrors() {
		t.Fatal(faults)
	}
	result, faults := parsed.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"text": cty.StringVal(value)}, Functions: terraformFunctions,
	})
	if faults.HasErrors() {
		t.Fatal(faults)
	}
	testkit.OK(t, json.Unmarshal([]byte(result.AsString()), &data))
	return data
}

func TestAnyTextComesWholeThroughWhatPrintsIt(t *testing.T) {
	objects, err := app(configMap("a", `plain: {{ .Values.v }}
  quote: {{ .Values.v | quote }}
  squote: {{ .Values.v | squote }}
  byHand: "{{ .Values.v }}"
  printf: {{ printf "%q" (printf "%s" .Values.v) }}
  toJson: {{ toJson .Values.v }}
  tpl: {{ if not (contains "{{" .Values.v) }}{{ tpl .Values.v . }}{{ end }}
  optional: {{ with .Values.v }}{{ required "v" . | default "b" }}{{ end }}
  roundTrip: {{ (toJson .Values | fromJson | toYaml | fromYaml).v }}
  block: |- {{- .Values.v | nindent 4 }}
  {{- dict "toYaml" .Values.v | toYaml | trim | nindent 2 }}
  base64: {{ printf "user:%s" .Values.v | b64enc | quote }}
  inJSON: {{ toJson .Values | quote }}
  inYAML: | {{- toYaml .Values | nindent 4 }}
  inBase64: {{ toJson .Values | b64enc }}
  inBoth: {{ dict "inner" (toJson .Values) | toJson | quote }}`)).
		render(t, map[string]any{"v": "<" + text + ">", "n": number})
	testkit.OK(t, err)
	random := testkit.Random()
	for range 200 {
		// YAML refuses a file that holds some of these, and Terraform normalizes text.
		value := "a" + strings.NewReplacer("\x7f", "", "\uffff", "", "\ufeff", "").Replace(testkit.Awkward(random))
		if !norm.NFC.IsNormalString(value) || strings.ContainsAny(value, "\u0338\U0001d165") {
			continue
		}
		want, data := "<"+value+">", applied(t, objects[0], value)
		for _, key := range strings.Fields("plain quote squote byHand printf toJson tpl optional roundTrip block toYaml") {
			testkit.Equal(t, key+data.String(key), key+want)
		}
		testkit.Equal(t, data.String("base64"), base64.StdEncoding.EncodeToString([]byte("user:"+want)))
		var both struct{ Inner string }
		testkit.OK(t, json.Unmarshal([]byte(data.String("inBoth")), &both))
		decoded, err := base64.StdEncoding.DecodeString(data.String("inBase64"))
		testkit.OK(t, err)
		var inYAML map[string]any
		testkit.OK(t, yaml.Unmarshal([]byte(data.String("inYAML")), &inYAML))
		testkit.Equal(t, inYAML, map[string]any{"v": want, "n": 8080.0})
		for _, document := range []string{data.String("inJSON"), string(decoded), both.Inner} {
			var inJSON map[string]any
			testkit.OK(t, json.Unmarshal([]byte(document), &inJSON))
			testkit.Equal(t, inJSON, inYAML)
		}
		if t.Failed() {
			return
		}
	}
}

func TestNumbersAndBooleansKeepTheirTypeUnlessQuoted(t *testing.T) {
	objects, err := app(configMap("a", `plain: {{ .Values.n }}
  int: {{ if not (kindIs "invalid" .Values.n) }}{{ .Values.n | int }}{{ end }}
  toYaml: {{ toYaml .Values.n }}
  quote: {{ quote .Values.n }}
  byHand: "{{ .Values.n }}"
  inText: {{ printf "db:%d" (int .Values.n) }}
  flag: {{ .Values.b }}
  quotedFlag: {{ .Values.b | quote }}`)).render(t, map[string]any{"n": number, "b": boolean})
	testkit.OK(t, err)
	testkit.Equal(t, applied(t, objects[0], ""), kube.Map{
		"plain": 8080.0, "int": 8080.0, "toYaml": 8080.0, "quote": "8080", "byHand": "8080", "inText": "db:8080",
		"flag": false, "quotedFlag": "false",
	})
}

func TestAnyOtherUseNamesTheValue(t *testing.T) {
	for _, use := range []string{
		"{{ upper .v }}", "{{ trunc 63 .v }}", "{{ .v | replace `.` `-` }}", "{{ trim .v }}", "{{ b64dec .v }}",
		"{{ toYaml . | sha256sum }}", "{{ lower .v | b64enc }}", "{{ printf `%.3s` .v }}", "{{ int .v }}",
		"{{ if eq .v `prod` }}a{{ end }}", "{{ if contains `a` .v }}a{{ end }}", "{{ len .v }}", "{{ slice .v 1 }}",
		"{{ urlquery .v }}", "{{ splitList `,` .v | first }}", "{{ has `a` (list .v) }}", "{{ index . .v }}",
		"{{ range .v }}a{{ end }}", "{{ if .v }}a{{ end }}", "{{ ternary `a` `b` (empty .v) }}",
	} {
		objects, err := app(configMap("a", "v: '{{ with .Values.db }}"+use+"{{ end }}'")).
			render(t, map[string]any{"db": map[string]any{"v": text}})
		testkit.Contains(t, use+fmt.Sprint(err)+refusals(objects), "values.db.v", "known only to Terraform")
	}
	for template, value := range map[string]string{
		configMap("a", "v: {{ if .Values.v }}{{ .Values.v }}{{ end }}"):            boolean,
		configMap("a", "v: {{ if gt (int .Values.v) 1 }}{{ .Values.v }}{{ end }}"): number,
		configMap("a", "v: {{ add .Values.v 1 }}"):                                 number,
		configMap("a-{{ .Values.v }}", "a: b"):                                     text,
	} {
		_, err := app(template).render(t, map[string]any{"v": value})
		testkit.Refused(t, err, "app/templates/all.yaml", "values.v", "known only to Terraform")
	}
}

func TestOtherValuesAreComputedWithAsUsual(t *testing.T) {
	files := app(configMap("a", `v: {{ .Values.v }}
  rest: {{ list (eq .Values.n 2.0 3.0) (eq .Values.none nil) (len .Values) (index .Values "none") (index .Values.list 1)
    (slice .Values.list 1) (lt 1 2) (int .Values.none) (dig "v" "x" (dict)) (upper "a") (toToml (dict "a" 1))
    (toYamlPretty .Values.list) (toPrettyJson .Values.list) (toRawJson "<") (printf "%03d" 1) | toJson | quote }}`))
	var got []string
	for _, v := range []string{"literal", text} {
		objects, err := files.render(t, map[string]any{"v": v, "n": int64(2), "list": []any{"a", "b"}})
		testkit.OK(t, err)
		got = append(got, objects[0].Body.String("data", "rest"))
	}
	testkit.Equal(t, got[1], got[0])
}

func TestAValueOfAnyTypeMayNotSteerASubchart(t *testing.T) {
	const dependency = "dependencies: [{name: sub, alias: db, version: 1.0.0, condition: 'a.b, db.on', tags: [extra]}]"
	files := app("").with("app/Chart.yaml", chartYAML("app", "1.0.0")+dependency).
		with("app/charts/sub/Chart.yaml", chartYAML("sub", "1.0.0")).
		with("app/charts/sub/values.yaml", "{tls: false, global: {tls: false}, limits: {cpu: 1}}").
		with("app/charts/sub/templates/a.yaml", configMap("a", `v: {{ toJson .Values | quote }}
  port: {{ if or .Values.tls .Values.global.tls }}443{{ else }}80{{ end }}`))
	for path, want := range map[string]string{
		"db.on": "whether the subchart sub is", "tags.extra": "whether the subchart sub is",
		"db.tls": "what app/charts/db/templates/a.yaml renders", "global.tls": "what app/charts/db/templates/a.yaml renders",
		"db.limits": "defaults for it cannot be merged in",
	} {
		_, err := files.render(t, kube.Map{}.With(expr.Value("var.any"), strings.Split(path, ".")...))
		testkit.Refused(t, err, "values."+path, want)
	}
}

func TestAChecksumOfAPrintedBooleanIsNoBranch(t *testing.T) {
	const printed = "v: {{ .Values.v }}\n  sum: {{ toYaml .Values | sha256sum }}\n  "
	objects, err := app(configMap("a", printed+"w: a")).render(t, map[string]any{"v": boolean})
	testkit.OK(t, err)
	testkit.Contains(t, refusals(objects), "sha256sum")
	_, err = app(configMap("a", printed+"w: {{ if .Values.v }}a{{ end }}")).render(t, map[string]any{"v": boolean})
	testkit.Refused(t, err, "decides what")
}
