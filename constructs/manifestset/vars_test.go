package manifestset_test

import (
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/internal/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestVariablesChangeValuesButNeverStructure(t *testing.T) {
	text := configMap + "immutable: ${locked}\ndata:\n  whole: ${text}\n  quoted: \"${count}\"\n  ${count}.sh: echo ${HOME} $${text} $${HOME}\n  late: a-${zone}"
	var got corev1.ConfigMap
	construct.Synth(t, manifestset.Config{Sources: inline(text), Vars: map[string]manifestset.Var{
		"text": manifestset.Text("a: b\n${count}"), "count": manifestset.Int(3), "locked": {Text: "true", Type: manifestset.BoolType}, "zone": manifestset.Variable("zone"),
	}}).Object("ConfigMap", "default", "settings").Decode(&got)
	testkit.Equal(t, got.Data, map[string]string{"whole": "a: b\n${count}", "quoted": "3", "3.sh": "echo ${HOME} ${text} $${HOME}", "late": "a-${var.zone}"})
	testkit.Equal(t, *got.Immutable, true)
}

func TestAVariableKeepsItsTypeThroughAKustomization(t *testing.T) {
	embedded := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [a.yaml]\nnamePrefix: my-")},
		"a.yaml":             {Data: []byte(configMap + "immutable: ${locked}\ndata:\n  quoted: \"${locked}\"")},
	}
	var got corev1.ConfigMap
	construct.Synth(t, manifestset.Config{Sources: []manifestset.Source{{FS: embedded}}, Vars: map[string]manifestset.Var{"locked": {Text: "true", Type: manifestset.BoolType}}}).
		Object("ConfigMap", "default", "my-settings").Decode(&got)
	testkit.Equal(t, []any{*got.Immutable, got.Data["quoted"]}, []any{true, "true"})
}

func TestKeysThatBecomeOneAreRefused(t *testing.T) {
	config := manifestset.Config{Sources: inline(configMap + "data:\n  a: b\n  ${key}: c"), Vars: map[string]manifestset.Var{"key": manifestset.Text("a")}}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "the key a appear twice")
}
