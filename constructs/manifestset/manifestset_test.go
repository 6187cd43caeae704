package manifestset_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(manifestset.New)

const (
	cases     = "../../testdata/yaml-cases/"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
)

var (
	engines = []manifestset.Engine{manifestset.Native, manifestset.Kubectl, manifestset.Helm, manifestset.Kubernetes}
	app     = manifestset.Paths("testdata/app.yaml")
)

func inline(text string) []manifestset.Source { return []manifestset.Source{{Inline: text}} }

func TestTheDefaultsOfEachEngineMatchTheirSnapshot(t *testing.T) {
	for _, name := range engines {
		// The set's own engine comes before the cluster's.
		t.Run(string(name), func(t *testing.T) {
			construct.SynthOn(t, cluster.Kubectl, manifestset.Config{Sources: app, Engine: name}).SnapshotTerraform()
		})
	}
}

func overridden(overrides map[string]map[string]any) manifestset.Config {
	return manifestset.Config{
		Sources: []manifestset.Source{
			{FS: os.DirFS("testdata")},
			{Inline: "apiVersion: example.com/v1\nkind: Kettle\nmetadata: {name: blue}\nspec:\n  litres: ${litres}"},
			{Objects: []any{&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "robot"}}}},
		},
		Exclude: []string{"drafts"}, Filter: manifestset.Filter{Exclude: []manifestset.Selector{{Kind: "Secret"}}},
		Vars:      map[string]manifestset.Var{"litres": manifestset.Int(2)},
		Namespace: "web", Labels: map[string]string{"team": "a"}, Annotations: map[string]string{"note": "b"},
		Scopes: map[string]manifestset.Scope{"Kettle.example.com": manifestset.ClusterScoped},
		Wait:   new(false), Timeout: time.Minute, Teardown: true, TakeOver: []string{"kubectl_manifest.docs"},
		Rules: []manifestset.Rule{
			{
				Match: manifestset.Selector{Kind: "Kettle"}, Conditions: []string{"Ready"},
				Fields: map[string]string{"status.phase": "Hot"}, Keep: true,
			},
			{Match: manifestset.Selector{Kind: "Deployment.apps", Name: "w*"}, LeaveFields: []string{"spec.replicas"}},
		},
		Overrides: overrides,
		Edit: func(o *unstructured.Unstructured) error {
			o.SetAnnotations(map[string]string{"note": o.GetAnnotations()["note"] + ", edited"})
			return nil
		},
	}
}

func TestEverythingOverriddenMatchesItsSnapshot(t *testing.T) {
	for engine, overrides := range map[cluster.Engine]map[string]map[string]any{
		cluster.Native:  {"fluxstack_objects": {"lifecycle": map[string]any{"prevent_destroy": true}}},
		cluster.Kubectl: {"kubectl_manifest": {"force_conflicts": false}},
	} {
		t.Run(string(engine), func(t *testing.T) { construct.SynthOn(t, engine, overridden(overrides)).SnapshotTerraform() })
	}
}

func TestReorderingRegroupingAndRenamingChangeOnlyPositions(t *testing.T) {
	documents := strings.Split(testkit.Read(t, "testdata/app.yaml")+"---\n"+testkit.Read(t,
		cases+"accepted/resource-before-its-definition.yaml"),
		"---\n")
	random := testkit.Random()
	for _, config := range []manifestset.Config{{}, {Engine: manifestset.Kubectl}, {Engine: manifestset.Helm, Bundle: "app"}} {
		arrange := func(sets int) string {
			random.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
			built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
				config.Cluster = constructtest.Cluster(stack)
				for part := range slices.Chunk(documents, len(documents)/sets) {
					config.Sources = inline(strings.Join(part, "---\n"))
					constructtest.Must(manifestset.New(stack, fmt.Sprint("set", random.Int()), config))
				}
				return nil
			})
			if config.Engine == "" {
				// The provider's file has each object's file and line, for errors. This view has neither them nor its digest.
				return built.YAML()
			}
			return built.JSON()
		}
		want := arrange(1)
		for _, sets := range []int{1, 2, 3, len(documents)} {
			testkit.Equal(t, arrange(sets), want)
		}
	}
}

func TestSecretValuesStayOutOfTheConfiguration(t *testing.T) {
	for _, name := range engines {
		text := construct.Synth(t, manifestset.Config{Sources: app, Engine: name}).JSON()
		testkit.Equal(t, strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg"), false)
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	construct.Refuses(t, map[string]manifestset.Config{
		"sources: is required":          {},
		"sources.0: missing matches no": {Sources: manifestset.Paths("missing")},
		"did you mean helm?":            {Sources: app, Engine: "hlem"},
		"must be helm for bundle":       {Sources: app, Bundle: "a"},
		"not a power of two":            {Sources: app, Engine: manifestset.Helm, Parts: map[string]int{"base": 3}},
		"vars.a: no source holds ${a}":  {Sources: app, Vars: map[string]manifestset.Var{"a": {}}},
		`"two" is not a number`: {
			Sources: app, Vars: map[string]manifestset.Var{"a": {Text: "two", Type: manifestset.NumberType}},
		},
		"filter.include.0: matches no object": {
			Sources: app, Filter: manifestset.Filter{Include: []manifestset.Selector{{Kind: "Pod"}}},
		},
		"rules.0: matches no object": {
			Sources: app, Rules: []manifestset.Rule{{Match: manifestset.Selector{Name: "x"}}},
		},
		"no matching object sets metadata.name": {
			Sources: app, Rules: []manifestset.Rule{{LeaveFields: []string{"metadata.name"}}},
		},
		"is not a valid value for a": {Sources: app, Labels: map[string]string{"a": "b c"}},
		"metadata.labels must be a map": {
			Sources: inline("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: [b]}}"),
			Labels:  map[string]string{"a": "b"},
		},
		"set allowUnknownFields": {Sources: inline(configMap + "somethingNew: 1")},
		"write it with no index": {Sources: app, TakeOver: []string{"kubectl_manifest.docs[0]"}},
		"app.yaml:1: Namespace web: no": {
			Sources: app, Edit: func(*unstructured.Unstructured) error { return errors.New("no") },
		},
		"a panic in Edit": {
			Sources: app, Edit: func(*unstructured.Unstructured) error { panic("a panic in Edit") },
		},
	})
}

func TestWhatOnlyTheWholeStackShowsIsRefusedAtSynthesis(t *testing.T) {
	const waiting = "{apiVersion: v1, kind: Namespace, metadata: {name: %s, annotations: {config.kubernetes.io/depends-on: /Namespace/%s}}}\n---\n"
	for want, config := range map[string]manifestset.Config{
		"dependency cycle": {Sources: inline(fmt.Sprintf(waiting+waiting, "a", "b", "b", "a"))},
		"is already defined at": {
			Sources: inline(configMap + "---\n" + strings.Replace(configMap, "{", "{namespace: default, ", 1)),
		},
		"add scopes: {Kettle.example.com: Namespaced}": {
			Engine: manifestset.Kubectl, Namespace: "a",
			Sources: inline("{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a}}"),
		},
		"use engine: kubectl": {
			Engine:  manifestset.Kubernetes,
			Sources: manifestset.Paths(cases + "accepted/resource-before-its-definition.yaml"),
		},
		"remove it or set cluster.engine: kubectl": {
			Sources: app, Overrides: map[string]map[string]any{"kubectl_manifest": {}},
		},
		"neither a type nor an address": {
			Sources: app, Overrides: map[string]map[string]any{"kubectl_manifests": {}},
		},
	} {
		testkit.Refused(t, synthtest.Error(construct.Fill(config)), want)
	}
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		config := manifestset.Config{Cluster: constructtest.Cluster(stack), Sources: app}
		constructtest.Must(manifestset.New(stack, "one", config))
		constructtest.Must(manifestset.New(stack, "two", config))
		return nil
	}), `testdata/app.yaml:1: Namespace web: is in manifestset "two", and also in manifestset "one"`)
}

func TestEngineNativeLeavesTheScopeOfAnUnknownKindToTheServer(t *testing.T) {
	built := construct.Synth(t, manifestset.Config{
		Namespace: "a", Sources: inline("{apiVersion: example.com/v1, kind: Kettle, metadata: {name: blue}}"),
	})
	testkit.Equal(t, built.Objects()[0].GetNamespace(), "a")
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, manifestset.Config{Sources: app})
}
