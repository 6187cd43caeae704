package reconcile

import (
	"context"
	"net/http"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	web       = "ConfigMap apps/web"
	db        = "ConfigMap apps/db"
	namespace = "Namespace team"
	widgets   = "CustomResourceDefinition widgets.example.com"

	someData      = "data: {k: v}"
	marksOfShop   = "metadata: {annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: apps}}"
	labelsOfFleet = "metadata: {labels: {" + fluxName + ": fleet, " + fluxNamespace + ": apps}}"
)

// cases runs each case beside the others, on a cluster of its own with the stack dev.
func cases[C any](t *testing.T, all map[string]C, test func(*testing.T, *testStack, C)) {
	t.Parallel()
	for name, c := range all {
		t.Run(name, func(t *testing.T) { test(t, newStack(t), c) })
	}
}

func newStack(t *testing.T) *testStack {
	t.Parallel()
	return newCluster(t).stack("dev")
}

// outcome says whether an object exists in the end, given a change to the stack or the cluster.
type outcome struct {
	arrange func(*testStack)
	exists  bool
}

// ways are those in which an object leaves a stack.
var ways = map[string]func(*testStack){
	"dropped":   func(s *testStack) { s.declare().apply() },
	"destroyed": (*testStack).destroy,
	"dropped with its group": func(s *testStack) {
		s.file.Groups = map[string][]*wire.Object{"other": nil}
		s.apply()
	},
	"known to the inventory alone": func(s *testStack) {
		clear(s.groups)
		s.declare().apply()
	},
}

func TestAnObjectThatLeavesIsDeletedUnlessAnotherHasIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]outcome{
		"nobody has it":              {func(*testStack) {}, isGone},
		"someone has edited it":      {func(s *testStack) { s.put("kubectl", web, "data: {more: x}") }, isGone},
		"it is kept":                 {func(s *testStack) { s.declare(object(web, someData, kept)).apply() }, stays},
		"another engine declares it": {func(s *testStack) { s.file.OtherEngines = fullKeys(web) }, stays},
		"another stack declares it":  {func(s *testStack) { s.file.OtherStacks = fullKeys(web) }, stays},
		"another stack has taken it": {func(s *testStack) { s.stack("other").declare(object(web, someData)).apply() }, stays},
		"a release has marked it":    {func(s *testStack) { s.put("helm", web, marksOfShop) }, stays},
		"Flux has labelled it":       {func(s *testStack) { s.put("kustomize-controller", web, labelsOfFleet) }, stays},
		"Flux's repository holds it": {func(s *testStack) { s.holdInFlux(web) }, stays},
		"engine kubectl has applied it": {func(s *testStack) {
			s.applyAs("fluxstack", web, "metadata: {annotations: {fluxstack/0123abcd: x}}")
		}, stays},
		"a copy has taken its place": {func(s *testStack) {
			s.remove(web)
			s.put("restore", web, "metadata: {annotations: {fluxstack/stack: "+s.inventory.Mark+"}}")
		}, stays},
	} {
		t.Run(name, func(t *testing.T) {
			cases(t, ways, func(_ *testing.T, s *testStack, leave func(*testStack)) {
				s.declare(object(web, someData)).apply()
				c.arrange(s)
				leave(s)
				s.expect(c.exists, web)
			})
		})
	}
}

func TestAnObjectThatChangesGroupKeepsItsUID(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.file.Groups = map[string][]*wire.Object{"renamed": {object(web, someData)}}
	s.apply()
	testkit.Equal(t, s.deleted, nil)
	s.expectChanges(false)
}

func TestANamespaceOnAClusterScopedKindMakesNoOtherObject(t *testing.T) {
	s := newStack(t).declare(object("StorageClass fast", "provisioner: a")).apply()
	s.declare(object("StorageClass apps/fast", "provisioner: a")).apply()
	testkit.Equal(t, s.deleted, nil)
}

func TestANamespaceOrCRDStaysWhileItHoldsWhatIsDeclared(t *testing.T) {
	const widget = "Widget team/blue"
	cases(t, map[string]outcome{
		"by nobody":         {func(*testStack) {}, isGone},
		"by this stack":     {func(s *testStack) { s.declare(object(widget, "")) }, stays},
		"on another engine": {func(s *testStack) { s.file.OtherEngines = fullKeys(widget) }, stays},
		"by another stack":  {func(s *testStack) { s.file.OtherStacks = fullKeys(widget) }, stays},
	}, func(_ *testing.T, s *testStack, c outcome) {
		defines := func(o *wire.Object) { o.Defines = "Widget.example.com" }
		s.declare(object(namespace, ""), object(widgets, "spec: {versions: []}", defines)).apply()
		c.arrange(s.declare())
		s.apply().expect(c.exists, namespace, widgets)
	})
}

func TestTheLastGroupGoingIsNoDestroyOfWhatAnotherEngineNeeds(t *testing.T) {
	s := newStack(t).declare(object(namespace, "")).apply()
	s.file.Groups, s.file.OtherEngines = nil, fullKeys("ConfigMap team/web")
	s.destroy()
	s.expect(stays, namespace)
}

func TestADestroyHonoursAKeepThatWasNeverApplied(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.declare(object(web, someData, kept)).destroy()
	s.expect(stays, web)
}

func TestAPlanWithNoRefreshUpdatesTheInventoryForANewObjectOrKeep(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	testkit.Equal(t, s.session().IsListed(s.inventory.Listed), true)
	testkit.Equal(t, s.declare(object(web, someData, kept)).session().IsListed(s.inventory.Listed), false)
	testkit.Equal(t, s.declare(object(db, someData)).session().IsListed(s.inventory.Listed), false)
}

func TestAFailedApplyDeletesNothingAndTheNextStillKnowsWhatTo(t *testing.T) {
	groups := map[string]string{"in the same group": "main", "in a new group": "new"}
	cases(t, groups, func(t *testing.T, s *testStack, group string) {
		s.declare(object(web, someData)).apply()
		s.file.Groups = map[string][]*wire.Object{group: {object(db, someData)}}
		testkit.OK(t, s.plan())
		s.fail(http.MethodPatch, db, errRejected)
		testkit.Refused(t, s.applyPlan(), "rejects")
		s.expect(stays, web)
		s.onRequest(nil)
		s.apply().expect(isGone, web)
	})
}

func TestAnObjectThatIsReplacedJustBeforeItsDeletionStays(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.onRequest(func(method, _ string) error {
		if method == http.MethodDelete {
			s.objects[web].SetUID("someone-elses")
		}
		return nil
	})
	s.declare().apply().expect(stays, web)
}

func TestNothingIsDeletedOrForgottenWhileItsOwnersCannotBeRead(t *testing.T) {
	cases(t, map[string]string{
		"the object":            web,
		"Flux's Kustomizations": "Kustomization",
		"its release":           "Secret apps/",
	}, func(t *testing.T, s *testStack, unreadable string) {
		s.put("helm", web, marksOfShop)
		s.declare(object(web, someData)).apply()
		testkit.OK(t, s.declare().plan())
		s.fail(http.MethodGet, unreadable, errRejected)
		s.refuses(s.applyPlan, "rejects")
		s.onRequest(nil)
		s.apply().expect(isGone, web)
	})
}

func TestWhatAnObjectWaitsForStaysUntilThatObjectIsGone(t *testing.T) {
	s := newStack(t).declare(object(db, someData), object(web, someData, after(db))).apply()
	s.fail(http.MethodDelete, web, errForbidden)
	testkit.Refused(t, s.tryDestroy(), "no right")
	s.expect(stays, db)
	s.onRequest(nil)
	s.destroy()
	testkit.Equal(t, s.deleted, []string{web, db})
}

func TestAControllerOutlivesEachObjectWithAFinalizerThoughNoEdgeSaysSo(t *testing.T) {
	const controller, widget = "Deployment apps/controller", "Widget apps/blue"
	s := newStack(t).declare(object(controller, ""), object(widget, "")).apply()
	s.put("controller", widget, "metadata: {finalizers: [example.com/cleanup]}")
	testkit.Refused(t, s.tryDestroy(), "is still being deleted", "held by example.com/cleanup")
	s.expect(stays, controller)
}

func TestWhatHasAFinalizerGoesWithItsGroupIfItsReleaseIsLeavingToo(t *testing.T) {
	const widget = "Widget apps/blue"
	s := newStack(t).declare(object(web, someData), object(widget, ""))
	s.file.Servers = map[string][]string{"main": {"helm_release.controller"}}
	s.apply().put("controller", widget, "metadata: {finalizers: [example.com/cleanup]}")
	s.file.Groups = map[string][]*wire.Object{"other": nil}
	_, failures := s.session().Destroy(t.Context(), "main", s.groups["main"])
	testkit.Refused(t, errorOf(failures), "is still being deleted")
	s.expect(stays, web)
}

func TestAnObjectThatIsOnlyEnsuredIsNeverChangedOrDeleted(t *testing.T) {
	s := newStack(t)
	s.put("kubectl", web, "data: {k: theirs}")
	s.declare(object(web, someData, ifMissing), object(db, someData, ifMissing)).apply()
	s.destroy()
	testkit.Equal(t, s.data(web), map[string]string{"k": "theirs"})
	s.expect(stays, db)
}

func TestAnObjectIsNotHandedToAResourceThatCannotAdoptIt(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.file.OtherEngines, s.file.Unadoptable = fullKeys(web), fullKeys(web)
	s.refuses(s.declare().tryApply, "cannot adopt an object that exists", "kubectl delete configmap web --namespace apps")
}

func TestWhatHasNoFinalizerWaitsForTheCleanupThoughItsReleaseIsLeaving(t *testing.T) {
	s := newStack(t).declare(object(web, someData))
	s.file.Servers = map[string][]string{"main": {"helm_release.controller"}}
	s.apply().file.Groups = map[string][]*wire.Object{"other": nil}
	r := s.newRun()
	s.destroyGroup(r, "main")
	s.expect(stays, web)
	s.sweep(r, false)
	s.expect(isGone, web)
}

func TestAVolumesFinalizerDoesNotKeepTheWorkloadThatItWaitsFor(t *testing.T) {
	const workload, claim = "Deployment apps/db", "PersistentVolumeClaim apps/db"
	s := newStack(t).declare(object(workload, ""), object(claim, "")).apply()
	s.put("controller", claim, "metadata: {finalizers: [kubernetes.io/pvc-protection]}")
	testkit.Refused(t, s.tryDestroy(), "is still being deleted")
	s.expect(isGone, workload)
}

func TestAnInterruptedDestroyIsNotGreenAndForgetsNothing(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	ctx, cancel := context.WithCancel(t.Context())
	s.onRequest(func(method, _ string) error {
		if method != http.MethodDelete {
			return nil
		}
		cancel()
		return errRejected
	})
	left, failures := s.session().Destroy(ctx, "main", s.groups["main"])
	testkit.Refused(t, errorOf(failures), "the apply was interrupted")
	testkit.Equal(t, sortedKeys(left.Records), []string{web})
}
