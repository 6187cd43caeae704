package reference_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
)

// judge puts a project file before both the schema and fluxstack itself.
type judge struct {
	*testing.T
	schema *jsonschema.Schema
	file   string
}

// newJudge also checks the schema against its draft's own.
func newJudge(t *testing.T) judge {
	text, err := read(t).Schema()
	testkit.OK(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	testkit.OK(t, err)
	const name = "urn:fluxstack:schema"
	compiler := jsonschema.NewCompiler()
	testkit.OK(t, compiler.AddResource(name, document))
	schema, err := compiler.Compile(name)
	testkit.OK(t, err)
	return judge{t, schema, filepath.Join(t.TempDir(), stacks.FileName)}
}

// parse reads YAML 1.2, as editors do.
func (j judge) parse(text string) (data any) {
	testkit.OK(j, yaml.Unmarshal([]byte(text), &data))
	return data
}

func (j judge) verdicts(text string) (ofSchema, ofLoad error) {
	testkit.Write(j, j.file, text)
	_, ofLoad = stacks.Load(j.file)
	return j.schema.Validate(j.parse(text)), ofLoad
}

func exampleProjects(t *testing.T) map[string]string {
	names, err := filepath.Glob("../../examples/*/" + stacks.FileName)
	testkit.OK(t, err)
	for _, dir := range []string{"../..", "../../internal/cli/starter", "../../stacks/testdata/v1"} {
		names = append(names, filepath.Join(dir, stacks.FileName))
	}
	projects := map[string]string{}
	for _, name := range names {
		projects[name] = testkit.Read(t, name)
	}
	for _, s := range snippets(t, "yaml") {
		projects[s.place] = asProject(s.code)
	}
	return projects
}

func TestTheSchemaAcceptsEveryExample(t *testing.T) {
	j := newJudge(t)
	for name, text := range exampleProjects(t) {
		if ofSchema, _ := j.verdicts(text); ofSchema != nil {
			t.Errorf("%s: %v", name, ofSchema)
		}
	}
}

// mistypeEachKey calls check with one key at a time misspelt.
func mistypeEachKey(data any, check func(key string)) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			mistypeEachKey(item, check)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			value := data[key]
			delete(data, key)
			data[key+"x"] = value
			check(key)
			delete(data, key+"x")
			data[key] = value
			mistypeEachKey(value, check)
		}
	}
}

func TestTheSchemaRefusesTheSameMistypedKeysAsFluxstack(t *testing.T) {
	j, refused := newJudge(t), 0
	for name, text := range exampleProjects(t) {
		data := j.parse(text)
		mistypeEachKey(data, func(key string) {
			mistyped, err := json.Marshal(data)
			testkit.OK(t, err)
			ofSchema, ofLoad := j.verdicts(string(mistyped))
			// A schema cannot know the names of parameters.
			if ofLoad != nil && strings.Contains(ofLoad.Error(), "nothing uses the parameter "+key+"x") {
				return
			}
			if (ofSchema == nil) != (ofLoad == nil) {
				t.Errorf("%s with %s mistyped: the schema says %v, and fluxstack %v", name, key, ofSchema, ofLoad)
			} else if ofSchema != nil {
				refused++
			}
		})
	}
	if refused == 0 {
		t.Error("no mistyped key was refused")
	}
}

func TestTheSchemaTakesTheSameValuesAsFluxstack(t *testing.T) {
	j := newJudge(t)
	for stack, valid := range map[string]bool{
		"flux: {timeout: 1h30m}": true,
		"parameters: {t: 5, e: native, s: [a]}\nmanifests: {m: {timeout: '${t}m', engine: '${e}', sources: '${s}'}}": true,
		"flux: {timeout: 1.5m}":  true,
		"flux: {timeout: .5s}":   true,
		"flux: {timeout: 500us}": true,
		"flux: {timeout: 0}":     true, `flux: {timeout: "0"}`: true,
		"flux: {timeout: 300}":          false,
		"flux: {timeout: 1d}":           false,
		"flux: {timeout: 1.2.3s}":       false,
		"flux: {timeout: .s}":           false,
		"flux: {tag: 1.10, wait: null}": true,
		"flux: {wait: maybe}":           false,
		"flux: {url: [a]}":              false,
		"flux: text":                    false,
		"flux: {ageKey: text}":          true,
		"flux: {ageKey: {expression: var.a}, path: {expression: var.b}}":                                 true,
		"flux: {ageKey: {expression: var.a, file: b}}":                                                   false,
		"flux: {wait: {expression: var.a}}":                                                              false,
		"flux: {dependsOn: [{expression: var.a}]}":                                                       false,
		"manifests: {a: {sources: [{expression: var.a}]}}":                                               false,
		"manifests: {a: {rules: [{match: {kind: {expression: var.a}}}]}}":                                false,
		"manifests: {a: {vars: {a: {expression: var.a}, b: {text: {expression: var.b}, type: number}}}}": true,
		"flux: {ageKey: [a]}": false,
		"flux: {tolerations: [{key: a, tolerationSeconds: 5}]}":                         true,
		"flux: {tolerations: [{tolerationSeconds: 1.5}]}":                               false,
		"flux: {tolerations: [{kye: a}]}":                                               false,
		"terraformRuns: {a: {tasks: [{resources: {limits: {cpu: 0.5, memory: 1Gi}}}]}}": true,
		"terraformRuns: {a: {tasks: [{resources: {limits: {cpu: {a: b}}}}]}}":           false,
		"manifests: {a: {sources: a}}":                                                  false,
		"manifests: {a: {vars: {a: true, b: {variable: b}}}}":                           true,
	} {
		if ofSchema, ofLoad := j.verdicts(asProject(stack)); (ofSchema == nil) != valid || (ofLoad == nil) != valid {
			t.Errorf("%s: the schema says %v, and fluxstack %v", stack, ofSchema, ofLoad)
		}
	}
}
