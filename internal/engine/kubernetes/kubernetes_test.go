package kubernetes

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	et "github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func place(cluster *engine.Cluster) (engine.Placed, *engine.Output) {
	out := engine.NewOutput()
	return Engine{registry.New(cluster, out)}.Place(cluster.Objects)[cluster.Objects[0]], out
}

func awaitField(o *engine.Object) { o.Wait.Fields = []apply.Field{{Path: "data.a", Value: "1.0"}} }

func TestWhatTheProviderCannotDoIsRefusedWithAWayOut(t *testing.T) {
	with := func(manifest string, changes ...et.Change) *engine.Cluster {
		return et.Cluster(et.Object(t, manifest, changes...))
	}
	waiting := func(wait apply.RegistryWait) *engine.Cluster {
		return with(et.Kettle, func(o *engine.Object) { o.RegistryWait = &wait })
	}
	defining, future := with(et.Kettle), with(et.ConfigMap)
	defining.Defined = func(kind kube.GroupKind) bool { return kind.Kind == "Kettle" }
	future.MadeInStack = true
	for cluster, message := range map[*engine.Cluster]string{
		defining: "a kind that the same stack installs",
		future:   "needs the cluster at plan time",

		with(et.ConfigMap, et.Set("e\u0301", "data", "a")):                "would normalize",
		with(et.ConfigMap, et.Set(et.Token, "data", "a")):                 "would print in plans",
		with(et.ConfigMap, et.Set(expr.Ref("var.password"), "data", "a")): "would print in plans",
		with(et.ConfigMap, et.AwaitReady, awaitField):                     "not both",
		with(et.ConfigMap, et.AwaitReady, et.Keep):                        "cannot wait for conditions or fields",
		with(et.Blank): "has empty keys",

		waiting(apply.RegistryWait{Fields: []tf.FieldMatch{apply.Current("a", "b")}}): "takes no RegistryWait",
		waiting(apply.RegistryWait{Annotations: map[string]any{"a": "b"}}):            "takes no RegistryWait",
	} {
		_, out := place(cluster)
		testkit.Refused(t, out.Problems.Err(), "set.yaml:7: "+cluster.Objects[0].String(), message, "; use engine: ")
	}
}

func TestHelmAppliesWhatTheProviderWouldDeleteOrCopyToState(t *testing.T) {
	for _, o := range []*engine.Object{
		et.Object(t, et.Namespace), et.Object(t, et.ConfigMap, et.Keep),
		et.Object(t, "{apiVersion: v1, kind: Secret, metadata: {name: a}}"),
		et.Object(t, "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{name: a}]}}"),
	} {
		placed, out := place(et.Cluster(o))
		testkit.OK(t, out.Problems.Err())
		testkit.Equal(t, placed.Resource.Block.Type(), "helm_release")
	}
}

func TestANewAPIVersionStopsThePlan(t *testing.T) {
	_, out := place(et.Cluster(et.Object(t, et.Kettle)))
	testkit.Contains(t, et.Text(t, out.Document), `"ignore_changes":["manifest.apiVersion"]`, "self.manifest.apiVersion == ")
}

func TestAnObjectThatExistsIsImportedOnlyIfItIsAdopted(t *testing.T) {
	placed, out := place(et.Cluster(et.Object(t, et.ConfigMap)))
	testkit.Equal(t, placed.Unadoptable && out.Imports == nil, true)
	placed, out = place(et.Cluster(et.Object(t, et.ConfigMap, et.Adopt)))
	testkit.Equal(t, placed.Unadoptable, false)
	testkit.Equal(t, out.Imports, []tfdoc.Import{{To: placed.Resource.Address(), ID: "apiVersion=v1,kind=ConfigMap,name=a"}})
}

func TestAFieldIsAwaitedAsTextAndNotAsAPattern(t *testing.T) {
	placed, _ := place(et.Cluster(et.Object(t, et.ConfigMap, awaitField)))
	testkit.Equal(t, placed.Resource.Block.(*Manifest).Wait, &Wait{Fields: map[string]string{"data.a": `^1\.0$`}})
}

func TestWhatTheServerDerivesInAServiceIsComputed(t *testing.T) {
	service := et.Object(t, "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, ports: [{port: 80}]}}")
	placed, _ := place(et.Cluster(service))
	testkit.Equal(t, placed.Resource.Block.(*Manifest).ComputedFields, []string{
		"metadata.labels", "metadata.annotations",
		"spec.externalTrafficPolicy", "spec.ports[0].targetPort", "spec.ports[0].nodePort",
	})
}
