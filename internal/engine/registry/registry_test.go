package registry

import (
	"bytes"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	et "github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// place stands for an engine that gives a terraform_data to each object that is left to it.
func place(cluster *engine.Cluster) (map[*engine.Object]engine.Placed, *engine.Output) {
	s := New(cluster, engine.NewOutput())
	return s.PlaceEach(cluster.Objects, func(o *engine.Object) engine.Placed {
		return engine.Placed{Resource: s.Out.Add(o.Name, &tf.Trigger{})}
	}), s.Out
}

var (
	selfDeleting = et.Set(int64(60), "spec", "ttlSecondsAfterFinished")
	sameAs       = func(o *engine.Object) { o.Wait.Fields = []apply.Field{{Path: "status.a", SameAs: "spec.a"}} }
	registryWait = func(o *engine.Object) { o.RegistryWait = &apply.RegistryWait{Fields: []tf.FieldMatch{{Key: "a"}}} }
	prompt       = func(o *engine.Object) { o.Prompt = "example.com/now" }
)

func TestWhatNoRegistryEngineCanDoIsRefusedAtTheObject(t *testing.T) {
	moreData := func(o *engine.Object) { o.MoreData = "var.more" }
	for _, c := range []struct {
		message string
		object  *engine.Object
	}{
		{"Replace needs engine native", et.Object(t, et.Job, func(o *engine.Object) { o.Replace = true })},
		{"IfMissing needs engine native", et.Object(t, et.Secret, func(o *engine.Object) { o.IfMissing = true })},
		{"Prompt needs engine native", et.Object(t, et.Kettle, prompt)},
		{"status.a with SameAs needs engine native, or a RegistryWait", et.Object(t, et.Kettle, sameAs)},
		{"can be kept only if it is also adopted", et.Object(t, et.Secret, et.Keep)},
		{"has no status to wait for", et.Object(t, et.Secret, et.AwaitReady)},
		{"has no status to wait for", et.Object(t, et.Secret, registryWait)},
		{"owners or finalizers", et.Object(t, et.Secret, et.Set([]any{"a"}, "metadata", "finalizers"))},
		{"owners or finalizers", et.Object(t, et.Secret, et.Set([]any{map[string]any{}}, "metadata", "ownerReferences"))},
		{"would land in state", et.Object(t, et.Secret, et.Adopt, et.Set(expr.Ref("var.plain"), "stringData", "a"))},
		{"would land in state", et.Object(t, et.Blank, et.Adopt, moreData)},
		{"cannot wait for conditions or fields", et.Object(t, et.Job, selfDeleting, et.AwaitReady)},
	} {
		_, out := place(et.Cluster(c.object))
		testkit.Refused(t, out.Problems.Err(), "set.yaml:7: "+c.object.String(), c.message)
	}
}

func TestWhatAConstructSpellsOutForTheRegistryEnginesIsTaken(t *testing.T) {
	o := et.Object(t, et.Kettle, sameAs, registryWait, prompt, et.Set("1", "metadata", "annotations", "example.com/now"))
	_, out := place(et.Cluster(o))
	testkit.OK(t, out.Problems.Err())
	testkit.Equal(t, WaitOf(o), Wait{Fields: o.RegistryWait.Fields})
}

func TestAReleaseIsRefusedWhatOnlyGuardsCanDo(t *testing.T) {
	for _, declared := range []apply.Release{{SecretValues: "local.a"}, {LeaveFields: map[string][]string{"Job": {"spec"}}}} {
		s := New(et.Cluster(), engine.NewOutput())
		declared.Resource = &tf.Resource{Block: &tf.HelmRelease{Name: "shop"}}
		s.Guard(&engine.Release{Release: declared, Position: problem.Position{File: "fluxstack.yaml", Line: 3}})
		testkit.Refused(t, s.Out.Problems.Err(), "fluxstack.yaml:3: the release shop", "need engine native")
	}
}

func TestASecretsValuesAreInAPrivateFileAndNowhereElse(t *testing.T) {
	for resourceType, o := range map[string]*engine.Object{
		"kubernetes_secret_v1": et.Object(t, et.Secret), "helm_release": et.Object(t, et.Secret, et.Adopt),
	} {
		placed, out := place(et.Cluster(o))
		testkit.Equal(t, placed[o].Resource.Block.Type(), resourceType)
		testkit.Equal(t, placed[o].Unadoptable, !o.Adopt)
		testkit.Equal(t, strings.Contains(et.Text(t, out.Document), "YmFzZTY0"), false)
		var private []bool
		for _, file := range out.Files {
			if bytes.Contains(file.Content, []byte("YmFzZTY0")) {
				private = append(private, file.Secret)
			}
		}
		testkit.Equal(t, private, []bool{true})
	}
}

func TestASecretThatIsWriteOnlyHoldsValuesEvenIfAllAreEmpty(t *testing.T) {
	blank, writeOnly := et.Object(t, et.Blank), et.Object(t, et.Blank, func(o *engine.Object) { o.WriteOnly = true })
	placed, _ := place(et.Cluster(blank, writeOnly))
	testkit.Equal(t, placed[blank].Resource.Block.Type(), "terraform_data")
	testkit.Equal(t, placed[writeOnly].Resource.Block.Type(), "kubernetes_secret_v1")
}

func TestOneResourceRecordsTheSecretsOfAllEnginesOnceTheyAreWritten(t *testing.T) {
	a, b := et.Object(t, et.Secret), et.Object(t, et.Secret, func(o *engine.Object) { o.Name = "b" })
	s := New(et.Cluster(a, b), engine.NewOutput())
	first, second := s.PlaceEach([]*engine.Object{a}, nil)[a].Resource, s.PlaceEach([]*engine.Object{b}, nil)[b].Resource
	testkit.Equal(t, s.Out.Resources, []*tf.Resource{s.record, first, s.recorder, second})
	testkit.Equal(t, s.recorder.After, []*tf.Resource{s.record, first, second})
	testkit.Contains(t, expr.Split(s.recorder.Block.(*SecretData).Data)[0].Text, first.Address(), second.Address())
}

func TestAnImmutableSecretIsReplacedWhenItsValuesChange(t *testing.T) {
	o := et.Object(t, et.Secret, et.Set(true, "immutable"))
	_, out := place(et.Cluster(o))
	testkit.Contains(t, et.Text(t, out.Document), `"replace_triggered_by":["terraform_data.`+o.Label("main"))
}

func TestAChangedJobThatDeletesItselfIsANewRelease(t *testing.T) {
	one, two := et.Object(t, et.Job, selfDeleting), et.Object(t, et.Job, selfDeleting, et.Set(et.Token, "spec", "a"))
	placed, _ := place(et.Cluster(one, two))
	first, second := placed[one].Resource.Release(), placed[two].Resource.Release()
	testkit.Equal(t, first.Name == second.Name, false)
	// The second has a token, which the provider must not copy into plans.
	testkit.Equal(t, []int{first.HideValues, second.HideValues}, []int{0, 1})
}

func TestWhatIsStoredInTheRecordsNamespaceComesAfterIt(t *testing.T) {
	namespace, job := et.Object(t, et.Namespace), et.Object(t, et.Job, selfDeleting)
	cluster := et.Cluster(namespace, job, et.Object(t, et.Secret))
	cluster.RecordNamespace = "apps"
	placed, out := place(cluster)
	testkit.Equal(t, out.Needs, map[*tf.Resource]*engine.Object{placed[job].Resource: namespace, out.Resources[2]: namespace})

	s := New(cluster, engine.NewOutput())
	s.OwnRelease(namespace)
	testkit.Refused(t, s.Out.Problems.Err(), "set.yaml:7: Namespace apps: is the cluster's recordNamespace")
}

func TestANewRecordNamespaceDoesNotUninstallAClusterScopedObject(t *testing.T) {
	placed := New(et.Cluster(), engine.NewOutput()).OwnRelease(et.Object(t, et.Namespace))
	testkit.Equal(t, placed.Resource.Release().Lifecycle, &tf.Lifecycle{IgnoreChanges: []string{"namespace"}})
}
