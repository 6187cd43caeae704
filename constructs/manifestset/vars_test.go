package manifestset_test

import (
	"testing"
	"testing/fstest"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestVariablesChangeValuesButNeverStructure(t *testing.T) {
	text := configMap + "immutable: ${locked}\ndata:\n  whole: ${text}\n  quoted: \"${count}\"\n  ${count}.sh: echo ${HOME} $${text} $${HOME}\n  late: a-${zone}"
	var got corev1.ConfigMap
	construct.Synth(t, manifestset.Config{Sources: inline(text), Vars: map[string]manifestset.Var{
		"text": manifestset.Text("a: b\n${count}"), "count": manifestset.Int(3),
		"locked": {Text: "true", Type: manifestset.BoolType}, "zone": manifestset.Variable("zone"),
	}}).Object("ConfigMap", "default", "settings").Decode(&got)
	testkit.Equal(t, got.Data, map[string]string{
		"whole": "a: b\n${count}", "quoted": "3", "3.sh": "echo ${HOME} ${text} $${HOME}", "late": "a-${var.zone}",
	})
	testkit.Equal(t, *got.Immutable, true)
}

func TestAVariableKeepsItsTypeThroughAKustomization(t *testing.T) {
	embedded := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [a.yaml]\nnamePrefix: my-")},
		"a.yaml":             {Data: []byte(configMap + "immutable: ${locked}\ndata:\n  quoted: \"${locked}\"")},
	}
	var got corev1.ConfigMap
	construct.Synth(t, manifestset.Config{
		Sources: []manifestset.Source{{FS: embedded}},
		Vars:    map[string]manifestset.Var{"locked": {Text: "true", Type: manifestset.BoolType}},
	}).
		Object("ConfigMap", "default", "my-settings").Decode(&got)
	testkit.Equal(t, []any{*got.Immutable, got.Data["quoted"]}, []any{true, "true"})
}

func TestKeysThatBecomeOneAreRefused(t *testing.T) {
	config := manifestset.Config{
		Sources: inline(configMap + "data:\n  a: b\n  ${key}: c"),
		Vars:    map[string]manifestset.Var{"key": manifestset.Text("a")},
	}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "the key a appear twice")
}

// generatedFor returns the name of a generated ConfigMap that holds text, and the Deployment that reads it.
func generatedFor(t *testing.T, text string, vars map[string]manifestset.Var) (name string, pods corev1.PodTemplateSpec) {
	embedded := fstest.MapFS{
		"kustomization.yaml": {
			Data: []byte("resources: [a.yaml]\nconfigMapGenerator: [{name: app, files: [conf, logo], literals: [n=1]}]"),
		},
		"conf": {Data: []byte(" é <a> ${TfToken[TOKEN.0]}\n\t" + text + "\n")},
		"logo": {Data: []byte("\xff\xfe\x00")},
		"a.yaml": {Data: []byte(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
  spec: {template: {spec: {volumes: [{name: v, configMap: {name: app}}]}}}}`)},
	}
	built := construct.Synth(t, manifestset.Config{Sources: []manifestset.Source{{FS: embedded}}, Vars: vars})
	var web appsv1.Deployment
	built.Object("Deployment", "default", "web").Decode(&web)
	name = web.Spec.Template.Spec.Volumes[0].ConfigMap.Name
	built.Object("ConfigMap", "default", name)
	return name, web.Spec.Template
}

func TestAGeneratedConfigMapIsNamedAsIfTheValueWereInItsFile(t *testing.T) {
	for _, level := range []string{"info", "debug"} {
		want, _ := generatedFor(t, level, nil)
		got, pods := generatedFor(t, "${level}", map[string]manifestset.Var{"level": manifestset.Text(level)})
		testkit.Equal(t, got, want)
		testkit.Equal(t, len(pods.Annotations), 0)
	}
}

func TestAValueThatOnlyTerraformKnowsRestartsTheReadersOfAGeneratedConfigMap(t *testing.T) {
	want, _ := generatedFor(t, "info ${zone}", nil)
	got, pods := generatedFor(t, "${level} ${zone}", map[string]manifestset.Var{
		"level": manifestset.Text("info"), "zone": manifestset.Variable("zone"),
	})
	testkit.Equal(t, got, want)
	testkit.Contains(t, pods.Annotations["fluxstack/config-digest"], "sha256(", "var.zone")
}
