package native

import (
	"encoding/json"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	et "github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/kubectl"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// start places objects in one group. Any other object that a test adds to the cluster is another engine's.
func start(objects ...*engine.Object) (*Engine, *engine.Order) {
	e := &Engine{Cluster: et.Cluster(objects...), Out: engine.NewOutput()}
	e.Engine = apply.Native
	e.Providers = map[string]tf.Provider{tf.Native: {Alias: "main", Config: tf.NativeProvider{}}}
	order := &engine.Order{Placed: e.Place(objects)}
	if objects != nil {
		group := &engine.Group{Resource: order.Placed[objects[0]].Resource}
		group.Resource.Name = "main"
		for _, o := range objects {
			o.Engine = apply.Native
			group.Members = append(group.Members, &engine.Member{Object: o})
		}
		order.Groups = []*engine.Group{group}
	}
	return e, order
}

func finish(t *testing.T, e *Engine, order *engine.Order) (file wire.File) {
	t.Helper()
	e.Finish(order)
	testkit.OK(t, e.Out.Problems.Err())
	content := e.Out.Files["fluxstack/main"+tfdoc.ObjectsSuffix].Content
	testkit.Equal(t, e.Out.Providers[0].Config.(tf.NativeProvider).Digest, wire.Digest(content))
	testkit.OK(t, json.Unmarshal(content, &file))
	return file
}

func TestTheInventoryComesFirstAndTheCleanupLast(t *testing.T) {
	e, order := start(et.Object(t, et.ConfigMap))
	order.First, order.Last = []string{"module.cluster"}, []string{"fluxstack_objects.main"}
	finish(t, e, order)
	testkit.Equal(t, e.Out.Resources, []*tf.Resource{
		{Name: "main", Block: &Inventory{Meta: tf.Meta{Provider: "fluxstack.main", DependsOn: order.First}}},
		{Name: "main",
			Block: &Cleanup{Meta: tf.Meta{Provider: "fluxstack.main", DependsOn: order.Last}, After: []string{"main"}}},
	})
}

func TestTheProviderStaysWhileItMayHaveObjectsToDelete(t *testing.T) {
	for _, c := range []struct {
		engine    apply.Engine
		keep      bool
		providers int
	}{{apply.Native, false, 1}, {apply.Kubectl, true, 1}, {apply.Kubectl, false, 0}} {
		e, order := start()
		e.Engine, e.Keep[tf.Native] = c.engine, c.keep
		e.Finish(order)
		testkit.Equal(t, []int{len(e.Out.Providers), len(e.Out.Resources)}, []int{c.providers, 0})
	}
}

func TestTheProviderIsToldWhatItMustNotDelete(t *testing.T) {
	e, order := start(et.Object(t, et.Namespace), et.Object(t, et.Definition, et.Teardown))
	bundled := et.Object(t, et.ConfigMap, func(o *engine.Object) { o.Engine = apply.Helm })
	e.Objects = append(e.Objects, bundled)
	order.Placed[bundled] = engine.Placed{Unadoptable: true}
	release := &engine.Release{Release: apply.Release{Resource: shop()}}
	e.Releases = []*engine.Release{release}
	theirs := kube.Secret.Named("apps", "theirs")
	e.Foreign.All = []kube.ID{theirs}

	file := finish(t, e, order)
	testkit.Equal(t, file.OtherEngines, []string{wire.FullKey(bundled.ID), wire.FullKey(wire.ReleaseID("apps/shop"))})
	testkit.Equal(t, file.Unadoptable, []string{wire.FullKey(bundled.ID)})
	testkit.Equal(t, file.OtherStacks, []string{wire.FullKey(theirs)})
	testkit.Equal(t, file.BundleNamespace, kube.DefaultNamespace)
	for _, o := range file.Groups["main"] {
		testkit.Equal(t, o.Keep, o.Key == "Namespace apps")
	}
}

func TestAGeneratedKeyIsWrittenOnlyOnceTheClusterIsKnownToBeTheRightOne(t *testing.T) {
	e, order := start()
	key := et.Object(t, et.Blank, func(o *engine.Object) { o.Resource = &tf.Resource{Block: &tf.Secret{}} })
	e.Objects = []*engine.Object{key}
	order.Placed[key] = engine.Placed{Resource: &tf.Resource{Block: &tf.Secret{}}}
	file := finish(t, e, order)
	testkit.Equal(t, order.Placed[key].Resource.Block.Common().DependsOn, []string{"fluxstack_inventory.main"})
	testkit.Equal(t, []int{len(file.DeployKeys), len(file.Unadoptable)}, []int{1, 1})
}

func TestAValueThatOnlyTerraformKnowsReachesTheProviderWriteOnly(t *testing.T) {
	secret := et.Object(t, et.Secret)
	e, order := start(secret, et.Object(t, et.ConfigMap, et.Set(et.Token, "data", "a")))
	finish(t, e, order)
	e.Out.Resources = append(e.Out.Resources, order.Groups[0].Resource)
	testkit.Contains(t, et.Text(t, e.Out.Document), `"secrets":{"Secret a":"${local.`, `"json":"${ephemeralasnull(`)
	testkit.Equal(t, e.Out.SecretLocals, map[string]bool{secret.Label("main"): true})
}

func TestAPromptFollowsTheSecretsThatItsObjectNeeds(t *testing.T) {
	secret, config := et.Object(t, et.Secret), et.Object(t, et.ConfigMap)
	member := &engine.Member{Object: et.Object(t, et.Kettle), Needed: []*engine.Object{secret, config}}
	testkit.Equal(t, withEdges(member).Follows, nil)
	member.Prompt = "example.com/now"
	testkit.Equal(t, withEdges(member).Follows, []string{"Secret a"})
}

func shop() *tf.Resource {
	return &tf.Resource{Name: "shop", Block: &tf.HelmRelease{Name: "shop", Namespace: "apps", CreateNamespace: true}}
}

func TestGuardsFollowTheirReleasesOrderAndOverrides(t *testing.T) {
	e, order := start()
	release := shop()
	guards := e.Guard(&engine.Release{Release: apply.Release{Resource: release}})
	release.Block = guards.Block
	release.Block.Common().DependsOn = []string{"module.db"}
	release.Override = map[string]any{"timeout": 5, "set_wo": "hunter2"}

	testkit.Equal(t, finish(t, e, order).Releases["apps/shop"].CreateNamespace, true)
	testkit.Equal(t, *guards.Before.Block.Common(), tf.Meta{Provider: "fluxstack.main", DependsOn: []string{"module.db"}})
	testkit.Equal(t, guards.Before.Override, map[string]any{"settings": map[string]any{"timeout": 5}})
	testkit.Equal(t, release.Release().Lifecycle.IgnoreChanges, []string{"create_namespace", "upgrade_install"})
	testkit.Equal(t, guards.After.Block.(*AfterRelease).Inputs.After, []string{release.Settled()})
	testkit.Contains(t, expr.Split(release.Settled())[0].Text, "helm_release.shop.metadata.revision")
	testkit.Equal(t, e.Out.Resources[1].Block.(*Cleanup).After, []string{"shop"})
}

func TestSettingsThatWouldReachNothingAreRefused(t *testing.T) {
	overridden := tf.Provider{Config: tf.NativeProvider{}, Override: map[string]any{"insecure": true}}
	override := func(e *Engine, _ *engine.Order) { e.Providers[tf.Kubectl] = overridden }
	record := func(e *Engine, _ *engine.Order) { e.RecordNamespace = "apps" }
	type change = func(*Engine, *engine.Order)
	for _, c := range []struct {
		message string
		setting change
		// excuses each give the setting something to reach.
		excuses []change
	}{
		{"cannot use your own providers", func(e *Engine, _ *engine.Order) { e.Providers = nil }, nil},
		{"overrides.kubectl: does not reach engine native", override, []change{
			func(e *Engine, _ *engine.Order) { e.Providers[tf.Native] = overridden },
			func(e *Engine, _ *engine.Order) { e.Lent = map[string]bool{tf.Kubectl: true} },
			func(_ *Engine, order *engine.Order) { order.Resources = []*tf.Resource{{Block: &kubectl.Manifest{}}} },
		}},
		{"recordNamespace: is for the registry engines", record, []change{
			func(e *Engine, _ *engine.Order) { e.Keep[apply.KeepBundles] = true },
			func(e *Engine, _ *engine.Order) { e.Objects = append(e.Objects, &engine.Object{Engine: apply.Kubectl}) },
		}},
	} {
		e, order := start(et.Object(t, et.ConfigMap))
		c.setting(e, order)
		e.Finish(order)
		testkit.Refused(t, e.Out.Problems.Err(), c.message)
		for _, excuse := range c.excuses {
			e, order = start(et.Object(t, et.ConfigMap))
			c.setting(e, order)
			excuse(e, order)
			finish(t, e, order)
		}
	}
}

func TestTheProviderIsToldWhichReleaseMayHaveHeldAnObject(t *testing.T) {
	namespace := et.Object(t, et.Namespace)
	testkit.Equal(t, describe(namespace).FormerRelease, registry.OwnReleaseName(namespace))
	testkit.Equal(t, describe(et.Object(t, et.ConfigMap)).FormerRelease, "")
}
