package manifestset_test

import (
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// chartOf returns a source for a chart of these templates.
func chartOf(t *testing.T, chart manifestset.Chart, templates ...string) []manifestset.Source {
	chart.Chart = testkit.Dir(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "templates/all.yaml": strings.Join(templates, "\n---\n"),
		".helmignore": "*.bak", "templates/all.bak": "{{ oops }}", "templates/.all.swp": "{{ oops }}",
	})
	return []manifestset.Source{{Chart: &chart}}
}

const (
	hookJob = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}, " +
		"spec: {template: {spec: {containers: [{name: a, image: a}]}}}}"
	hookPod = "{apiVersion: v1, kind: Pod, metadata: {name: probe, annotations: {helm.sh/hook: post-upgrade}}, " +
		"spec: {containers: [{name: a, image: a}]}}"
	randomSecret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ randAlpha 9 }}'}}"
)

func TestAChartTakesVariablesInItsValuesAlone(t *testing.T) {
	file := filepath.Join(testkit.Dir(t, map[string]string{"values.yaml": "count: ${count}\nhost: lost"}), "values.yaml")
	chart := manifestset.Chart{Namespace: "apps", ValuesFiles: []string{file}, Values: map[string]any{"host": "db.${zone}"}}
	template := configMap + `data: {own: "${zone}", host: {{ .Values.host }}, count: '{{ kindOf .Values.count }}', ` +
		`release: '{{ .Release.Namespace }}/{{ .Release.Name }}'}`
	for _, engine := range engines {
		stack := construct.Synth(t, manifestset.Config{
			Engine: engine, Sources: chartOf(t, chart, template),
			Vars: map[string]manifestset.Var{"zone": manifestset.Variable("zone"), "count": manifestset.Int(3)},
		})
		var got corev1.ConfigMap
		stack.Object("ConfigMap", "apps", "settings").Decode(&got)
		testkit.Equal(t, got.Data, map[string]string{
			"own": "${zone}", "host": "db.${var.zone}", "count": "float64", "release": "apps/demo",
		})
		stack.Object("Namespace", "", "apps")
	}
}

func TestHooksChangeWithTheChartButNotWithASecretsValues(t *testing.T) {
	digests := func(setting, password string) [2]string {
		stack := construct.Synth(t, manifestset.Config{Sources: chartOf(t, manifestset.Chart{}, hookJob, hookPod,
			configMap+"data: {a: "+setting+"}", strings.Replace(randomSecret, "{{ randAlpha 9 }}", password, 1))})
		var job batchv1.Job
		var pod corev1.Pod
		stack.Object("Job", "default", "migrate").Decode(&job)
		stack.Object("Pod", "default", "probe").Decode(&pod)
		testkit.Contains(t, stack.Summary(), "Succeeded")
		return [2]string{job.Spec.Template.Annotations["fluxstack/chart-digest"], pod.Spec.Containers[0].Env[0].Value}
	}
	first, changed := digests("a", "one"), digests("b", "one")
	testkit.Equal(t, digests("a", "two"), first)
	testkit.Equal(t, []bool{first[0] == changed[0], first[1] == changed[1]}, []bool{false, false})
}

func TestAChartIsAcceptedOnceWhatCannotBeAppliedIsGone(t *testing.T) {
	restarted := "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {at: '{{ now }}'}}"
	stack := construct.Synth(t, manifestset.Config{
		Engine:  manifestset.Kubectl,
		Sources: chartOf(t, manifestset.Chart{Hooks: new(false)}, restarted, randomSecret, hookJob),
		Filter:  manifestset.Filter{Exclude: []manifestset.Selector{{Kind: "Secret"}}},
		Rules:   []manifestset.Rule{{LeaveFields: []string{"data.at"}}},
	})
	testkit.Equal(t, len(stack.Objects()), 1)
}

func TestBadChartSourcesAreRefused(t *testing.T) {
	of := func(chart manifestset.Chart, templates ...string) manifestset.Config {
		return manifestset.Config{Sources: chartOf(t, chart, templates...)}
	}
	named := func(chart manifestset.Chart) manifestset.Config {
		return manifestset.Config{Sources: []manifestset.Source{{Chart: &chart}}}
	}
	variable := map[string]any{"a": map[string]any{"variable": "a"}}
	construct.Refuses(t, map[string]manifestset.Config{
		"all.yaml: Secret login: stringData.password: differs each time": of(manifestset.Chart{}, randomSecret),
		"all.yaml:4: ConfigMap settings: unknown field dta":              of(manifestset.Chart{}, configMap+"dta: {}"),
		"sources.0.chart: renders no objects":                            of(manifestset.Chart{}, ""),
		"sources.0.chart.kubeVersion: \"new\" is not a version":          of(manifestset.Chart{KubeVersion: "new"}, configMap),
		"sources.0.chart.name: \"A\" is not a valid name":                of(manifestset.Chart{Name: "A"}, configMap),
		"sources.0.chart.values.a: takes no variable":                    of(manifestset.Chart{Values: variable}, configMap),
		"has version 1.0.0, not 2.0.0":                                   of(manifestset.Chart{Version: "2.0.0"}, configMap),
		"sources.0.chart.chart: there is no chart at nowhere":            named(manifestset.Chart{Chart: "nowhere"}),
		"sources.0.chart.version: must be one exact version":             named(manifestset.Chart{Chart: "oci://localhost/a"}),
		"Job migrate: a change to helm.sh/hook has no effect": {
			Sources: chartOf(t, manifestset.Chart{}, hookJob),
			Patches: []manifestset.Patch{{Patch: "metadata: {annotations: {helm.sh/hook: post-upgrade}}"}},
		},
		"Job migrate: is a hook, and hooks need engine native": {
			Engine: manifestset.Kubectl, Sources: chartOf(t, manifestset.Chart{}, hookJob),
		},
	})
}
