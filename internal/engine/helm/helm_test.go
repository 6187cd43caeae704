package helm

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	et "github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

func place(cluster *engine.Cluster) (map[*engine.Object]engine.Placed, *engine.Output) {
	out := engine.NewOutput()
	return Engine{registry.New(cluster, out)}.Place(cluster.Objects), out
}

func named(name string) et.Change {
	return func(o *engine.Object) {
		o.Object.Object = kube.NewObject(o.Body.With(name, "metadata", "name"), o.Position)
	}
}

// bulk gives an object data that does not compress below size bytes.
func bulk(size int) et.Change {
	noise, random := make([]byte, size), testkit.Random()
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	return et.Set(base64.StdEncoding.EncodeToString(noise), "data", "a")
}

func inventoryIn(t *testing.T, out *engine.Output) (in inventory) {
	testkit.OK(t, json.Unmarshal(out.Files["fluxstack/main_bundles.json"].Content, &in))
	return in
}

func TestWhatABundleCannotDoIsRefusedAtTheObject(t *testing.T) {
	unserved := et.Set([]any{map[string]any{"name": "v1", "served": false}}, "spec", "versions")
	for message, objects := range map[string][]*engine.Object{
		"cannot wait for conditions or fields": {et.Object(t, et.ConfigMap, et.AwaitReady)},
		"is too large for a Helm release":      {et.Object(t, et.ConfigMap, bulk(loneObjectBytes))},
		"does not serve the version v1":        {et.Object(t, et.Kettle), et.Object(t, et.Definition, unserved)},

		"workloads or for none": {et.Object(t, et.Deployment, et.SkipRollout), et.Object(t, et.Deployment, named("b"))},
	} {
		_, out := place(et.Cluster(objects...))
		testkit.Refused(t, out.Problems.Err(), "set.yaml:7: "+objects[0].String(), message)
	}
}

func TestMoreObjectsThanTheRecordHoldsAreRefused(t *testing.T) {
	for _, count := range []int{maxBundled, maxBundled + 1} {
		e, in := Engine{registry.New(et.Cluster(), engine.NewOutput())}, newInventory()
		in.items = slices.Repeat([]registry.Item{{Object: et.Object(t, et.ConfigMap)}}, count)
		e.guard(in, nil)
		testkit.Equal(t, len(e.Out.Problems), count-maxBundled)
	}
}

func TestEachPhaseIsAReleaseThatComesAfterTheConfigAndTheGuard(t *testing.T) {
	base, config, workload := et.Object(t, et.Namespace), et.Object(t, et.ConfigMap), et.Object(t, et.Deployment)
	placed, out := place(et.Cluster(workload, config, base))
	testkit.OK(t, out.Problems.Err())
	for o, name := range map[*engine.Object]string{base: "base", config: "config", workload: "workloads"} {
		release := placed[o].Resource.Release()
		testkit.Equal(t, []string{release.Name, placed[o].Phase}, []string{"dev-set-" + name, name})
		testkit.Equal(t, release.Wait, o == workload)
		testkit.Equal(t, release.Lifecycle.IgnoreChanges, []string{"name", "namespace"})
	}
	after := placed[workload].Resource.After
	testkit.Equal(t, after[0], placed[config].Resource)
	testkit.Contains(t, after[1].Block.Common().Lifecycle.Precondition[0].ErrorMessage, "objects would be lost or left behind")
}

func TestAPhaseThatOutgrowsItsReleaseIsSplitAndTheOldOneIsLetGo(t *testing.T) {
	half := bulk(partBytes / 2)
	a, b := et.Object(t, et.ConfigMap, half), et.Object(t, et.ConfigMap, half, named("b"))
	alone, _ := place(et.Cluster(a))
	placed, out := place(et.Cluster(a, b))
	testkit.Equal(t, placed[a].Resource == placed[b].Resource, false)
	testkit.Equal(t, slices.Contains(out.Forgets, alone[a].Resource.Address()), true)
	testkit.Equal(t, slices.Contains(inventoryIn(t, out).Outgrown, "set (config: 1)"), true)
}

func TestHelmMayDeleteOnlyWhatIsNeitherKeptNorHandedOver(t *testing.T) {
	for o, stays := range map[*engine.Object]bool{
		et.Object(t, et.ConfigMap):              false,
		et.Object(t, et.ConfigMap, et.Keep):     true,
		et.Object(t, et.Namespace):              true,
		et.Object(t, et.Namespace, et.Teardown): false,

		et.Object(t, et.ConfigMap, func(o *engine.Object) { o.Options.HandOver = true }): true,
	} {
		placed, out := place(et.Cluster(o))
		chart := out.Files["fluxstack/charts/"+placed[o].Resource.Name+"/charts/objects/00000.json"]
		testkit.Equal(t,
			bytes.Contains(chart.Content, []byte(`"List","metadata":{"annotations":{"helm.sh/resource-policy":"keep"`)), stays)
		testkit.Equal(t, len(inventoryIn(t, out).Deletable) == 0, stays)
		testkit.Equal(t, strings.Contains(et.Text(t, out.Document), `"provider":"terraform.`+GuardAlias("main")), !stays)
	}
}

func TestTheGuardOutlastsTheLastBundleAndKnowsWhatOthersNowApply(t *testing.T) {
	ours, theirs := et.Object(t, et.ConfigMap), kube.ConfigMap.Named("apps", "b")
	cluster := et.Cluster(ours)
	cluster.Foreign.Linked = []kube.ID{theirs}
	e := Engine{registry.New(cluster, engine.NewOutput())}
	e.Place(nil)
	testkit.Equal(t, e.Out.Resources, nil)
	cluster.Keep[apply.KeepBundles] = true
	e.Place(nil)
	testkit.Contains(t, inventoryIn(t, e.Out).All, shortHash(ours.ID), shortHash(theirs))
}

func TestAPlanStopsIfACRDDropsAVersionThatABundleHolds(t *testing.T) {
	_, out := place(et.Cluster(et.Object(t, et.Definition), et.Object(t, et.Kettle)))
	testkit.OK(t, out.Problems.Err())
	testkit.Equal(t, inventoryIn(t, out).Versions, []string{"Kettle.example.com v1"})
	testkit.Contains(t, et.Text(t, out.Document), "a CRD would stop serving", "before_versions = ")
}

func TestAnAggregatedRoleIsNotDeletedTogetherWithItsPart(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}"
	whole := et.Object(t, role, named("whole"), et.Set(map[string]any{}, "aggregationRule"),
		func(o *engine.Object) { o.Tier = 1 })
	placed, out := place(et.Cluster(et.Object(t, role), whole))
	var list kube.Map
	testkit.OK(t,
		json.Unmarshal(out.Files["fluxstack/charts/"+placed[whole].Resource.Name+"/charts/objects/00000.json"].Content, &list))
	var names []string
	for _, item := range list.Maps("items") {
		names = append(names, item.String("metadata", "name"))
	}
	testkit.Equal(t, names, []string{"whole", "dev-set-config-spacer-1", "a"})
}
