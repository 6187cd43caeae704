package manifestset_test

import (
	"testing"
	"testing/fstest"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestEveryAcceptedCaseKeepsItsData(t *testing.T) {
	for _, name := range engines[:2] {
		built := construct.Synth(t, manifestset.Config{Sources: manifestset.Paths(cases + "accepted"), Engine: name})
		testkit.Equal(t, len(built.Objects()), 19)
		for _, file := range []string{"template-markers", "scalars"} {
			var got, want corev1.ConfigMap
			testkit.OK(t, yaml.Unmarshal([]byte(testkit.Read(t, cases+"accepted/"+file+".yaml")), &want))
			built.Object("ConfigMap", "default", file).Decode(&got)
			testkit.Equal(t, got.Data, want.Data)
		}
		var windows corev1.ConfigMap
		built.Object("ConfigMap", "default", "windows-one").Decode(&windows)
		testkit.Equal(t, windows.Data["run.sh"], "set -e\ntrue\n")
		var deployment appsv1.Deployment
		built.Object("Deployment", "default", "scalars").Decode(&deployment)
		pod := deployment.Spec.Template.Spec
		testkit.Equal(t, []any{
			*pod.TerminationGracePeriodSeconds, *pod.AutomountServiceAccountToken, pod.Volumes[0].EmptyDir != nil,
			*pod.Volumes[1].ConfigMap.DefaultMode,
		},
			[]any{int64(9007199254740993), false, true, int32(0o755)})
	}
}

func TestEveryRefusedCaseIsReportedInOneRun(t *testing.T) {
	t.Chdir(cases + "refused")
	testkit.Refused(t, synthtest.Error(construct.Fill(manifestset.Config{Sources: manifestset.Paths(".")})),
		"generated-name.yaml:4: ConfigMap has generateName",
		"missing-separator.yaml:7: apiVersion appears twice in one document; is a --- missing above?",
		"misspelt-field.yaml:6: Service web: unknown field spec.prots; did you mean ports?",
		"no-kind.yaml:8: this document has no apiVersion and no kind",
		"number-for-string.yaml:6: ConfigMap ports: data.port must be a string, not a number; quote it",
		"same-object-twice.yaml:8: ConfigMap twice: is already defined at same-object-twice.yaml:1",
		"tab-indent.yaml:4: is indented with a tab",
		"unrendered-chart.yaml:4: {{ }} here is a template")
}

func TestAFaultInsideAListHasItsOwnLine(t *testing.T) {
	text := "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\n  dat: {}"
	testkit.Refused(t, synthtest.Error(construct.Fill(manifestset.Config{Sources: inline(text)})),
		":6: ConfigMap b: unknown field dat; did you mean data?")
}

func TestASecretGeneratedFromASOPSFileIsRefused(t *testing.T) {
	embedded := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("secretGenerator: [{name: db, files: [db.yaml]}]")},
		"db.yaml":            {Data: []byte("a: 1\nsops:\n  mac: ENC[AES256_GCM,data:aGk=,iv:aGk=,tag:aGk=,type:str]")},
	}
	config := manifestset.Config{Sources: []manifestset.Source{{FS: embedded}}}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "db.yaml is still encrypted with SOPS")
}
