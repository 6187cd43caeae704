package reconcile

import (
	"net/http"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const keptByHelm = "metadata: {annotations: {helm.sh/resource-policy: keep}}"

func TestHelmDeletesNoObjectThatAnotherHas(t *testing.T) {
	t.Parallel()
	drops := map[string]func(*testStack){
		"on an upgrade":   func(s *testStack) { s.release(shop, chartOf()) },
		"on an uninstall": func(s *testStack) { s.releases[shop].drop() },
	}
	for name, c := range map[string]outcome{
		"nobody has it":              {func(*testStack) {}, isGone},
		"a set declares it":          {func(s *testStack) { s.declare(object(web, someData)) }, stays},
		"another engine declares it": {func(s *testStack) { s.file.OtherEngines = fullKeys(web) }, stays},
		"another stack declares it":  {func(s *testStack) { s.file.OtherStacks = fullKeys(web) }, stays},
		"Flux has labelled it":       {func(s *testStack) { s.put("kustomize-controller", web, labelsOfFleet) }, stays},
		"a stranger's stack has taken it": {func(s *testStack) {
			s.put("fluxstack", web, "metadata: {annotations: {fluxstack/stack: far/x}}")
		}, stays},
		"another release has taken it": {func(s *testStack) {
			s.put("helm", web, "metadata: {annotations: {"+helmRelease+": far}}")
		}, stays},
	} {
		t.Run(name, func(t *testing.T) {
			cases(t, drops, func(t *testing.T, s *testStack, drop func(*testStack)) {
				s.installShop(web, db)
				uid := s.uid(web)
				c.arrange(s)
				drop(s)
				s.apply().expect(isGone, db)
				testkit.Equal(t, s.uid(web) == uid, c.exists)
			})
		})
	}
}

func TestAnObjectIsNotTakenFromAReleaseThatWouldDeleteIt(t *testing.T) {
	s := newStack(t).declare(object(web, someData))
	theirs := s.helm(helmProgram, shop).upgrade(chartOf(web))
	s.refuses(s.tryApply, "belongs to the Helm release apps/shop, which would delete it")
	theirs.upgrade(chartOf().ending(helmstore.Failed))
	s.refuses(s.tryApply, "belongs to the Helm release apps/shop")
	s.fail(http.MethodGet, "Secret", errForbidden)
	s.refuses(s.tryApply, "has the marks of the Helm release apps/shop, which cannot be read")
	s.onRequest(nil)
	theirs.upgrade(revision{objects: []kube.Map{manifest(web, keptByHelm+", data: {theirs: x}")}})
	testkit.Equal(t, s.apply().data(web)["theirs"], "x")
	// The release still lists it.
	s.destroy()
	s.expect(stays, web)
}

func TestAnObjectInBothAChartAndASetIsRefused(t *testing.T) {
	s := newStack(t)
	s.installShop(web)
	s.refuses(s.declare(object(web, someData)).plan, "its chart has "+web+", which is also declared outside it")
	s.declare().file.OtherStacks = fullKeys(web)
	s.release(shop, chartOf(web, db))
	testkit.Refused(t, s.tryApply(), "its chart has "+web+", which is also declared outside it")
}

func TestAReleaseDoesNotChangeInTheApplyInWhichABundleDeletesAnObject(t *testing.T) {
	s := newStack(t)
	s.file.BundleNamespace = "default"
	s.helm(helmManager, "default/dev-bundle-1").upgrade(chartOf(web))
	s.release(shop, chartOf(db))
	s.refuses(s.tryApply, "changes in the apply that deletes "+web+" from a set of engine helm")
	s.file.OtherEngines = fullKeys(web)
	s.apply()
}

func TestAnObjectMovesIntoAReleaseWithItsUIDAndWhatThatLacksIsDeleted(t *testing.T) {
	type move struct {
		from        func(s *testStack, names ...string)
		isInstalled bool
	}
	set := func(s *testStack, names ...string) {
		s.declare()
		for _, name := range names {
			s.file.Groups["main"] = append(s.file.Groups["main"], object(name, someData))
		}
	}
	chart := func(s *testStack, names ...string) { s.release(shop, chartOf(names...)) }
	wholeRelease := func(s *testStack, names ...string) {
		release := s.release(shop, chartOf(names...))
		if names == nil {
			release.drop()
		}
	}
	cases(t, map[string]move{
		"from a set":                 {set, false},
		"into one that is installed": {set, true},
		"from a chart":               {chart, false},
		"from a release that goes":   {wholeRelease, false},
	}, func(t *testing.T, s *testStack, c move) {
		c.from(s, web, db)
		if c.isInstalled {
			s.release(store, chartOf())
		}
		uid := s.apply().uid(web)
		c.from(s)
		s.release(store, chartOf(web))
		testkit.Equal(t, s.apply().uid(web), uid)
		s.expect(isGone, db)
		s.expectChanges(false)
	})
}

func TestAReleasesHoldOutlastsTheMendOfTheReleaseThatTakesTheObject(t *testing.T) {
	s := newStack(t)
	s.installShop(web)
	uid := s.uid(web)
	giver, taker := s.release(shop, chartOf()), s.release(early, chartOf(web))
	taker.declared().Adopt = true
	testkit.OK(t, s.plan())
	// Terraform runs the two side by side.
	r := s.applyInventory(s.newRun())
	giver.prepare(r)
	taker.apply(r)
	giver.install(r)
	giver.inspect(r)
	s.sweep(r, false)
	testkit.OK(t, r.err)
	testkit.Equal(t, s.uid(web), uid)
}

func TestAHoldEndsWithTheUpgrade(t *testing.T) {
	s := newStack(t)
	s.installShop(web)
	s.release(store, chartOf())
	testkit.Equal(t, len(s.installShop(web, db).after.Leftovers), 0)
	testkit.Equal(t, s.annotation(web, resourcePolicy), "")
}

func TestWhatAChartOrAPersonKeepsOutlivesAHold(t *testing.T) {
	s := newStack(t)
	s.release(shop, revision{objects: []kube.Map{manifest(web, keptByHelm), manifest(db, someData)}})
	s.apply().put("kubectl", db, keptByHelm)
	s.release(store, chartOf())
	s.installShop()
	s.expect(stays, web, db)
	testkit.Equal(t, s.annotation(web, kube.FluxMark), "")
}

func TestWhatAChartKeepsOutlivesAnUninstall(t *testing.T) {
	s := newStack(t)
	s.release(shop, revision{objects: []kube.Map{manifest(web, keptByHelm)}})
	// A hold hides on the live object that the chart keeps it too.
	s.apply().applyAs(holdManager(shop), web, keptByHelm)
	s.destroy()
	s.expect(stays, web)
}

func TestNothingIsOfferedThatTheReleaseCouldCost(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"the release is atomic":      func(s *testStack) { s.file.Releases[shop].Atomic = true },
		"another stack declares it":  func(s *testStack) { s.file.OtherStacks = fullKeys(web) },
		"Flux's repository holds it": func(s *testStack) { s.holdInFlux(web) },
	}, func(t *testing.T, s *testStack, arrange func(*testStack)) {
		s.declare(object(web, someData)).apply().declare().release(shop, chartOf(web))
		arrange(s)
		testkit.Refused(t, s.tryApply(), web+" exists, and is not the release's")
	})
}

func TestAKeptObjectThatNoReleaseTookLosesTheOffer(t *testing.T) {
	s := newStack(t).declare(object(web, someData, kept)).apply()
	s.declare().installShop()
	s.expect(stays, web)
	testkit.Equal(t, s.annotation(web, helmRelease), "")
}

func TestWhatAFailedUpgradeMadeIsDeletedOnceTheChartDropsIt(t *testing.T) {
	s := newStack(t)
	s.installShop(web)
	for _, chart := range []revision{chartOf(web, db), chartOf(web)} {
		s.release(shop, chart.ending(helmstore.Failed))
		testkit.Refused(t, s.tryApply(), errHelmFailed.Error())
	}
	s.installShop(web)
	s.expect(isGone, db)
	s.expect(stays, web)
}

func TestRemovingAFailedInstallDeletesOnlyWhatItMade(t *testing.T) {
	const old, taken, offered = "ConfigMap apps/old", "ConfigMap apps/taken", "ConfigMap apps/offered"
	s := newStack(t).declare(object(db, someData, kept)).apply()
	s.put("helm", old, marksOfShop)
	s.put("helm", old, `metadata: {creationTimestamp: "2001-01-01T00:00:00Z"}`)
	release := s.declare().release(shop, chartOf(web, db, old, taken, offered).ending(helmstore.Failed))
	testkit.Refused(t, s.tryApply(), errHelmFailed.Error())
	s.put("kubectl", taken, "metadata: {annotations: {"+helmRelease+": null, "+helmNamespace+": null}}")
	s.applyAs(handoverManager, offered, marksOfShop)
	release.drop()
	s.apply().expect(isGone, web, release.secretName(1))
	s.expect(stays, db, old, taken, offered)
}

func TestOnlyAFailedInstallOfOurOwnIsRemoved(t *testing.T) {
	type left struct {
		status                     string
		isClaimed, isAnotherStacks bool
	}
	cases(t, map[string]left{
		"it was never claimed":      {status: helmstore.Failed},
		"it succeeded":              {isClaimed: true},
		"another stack declares it": {status: helmstore.Failed, isClaimed: true, isAnotherStacks: true},
	}, func(t *testing.T, s *testStack, c left) {
		release := s.helm(helmManager, shop).upgrade(chartOf(web).ending(c.status))
		if c.isAnotherStacks {
			s.file.OtherStacks = shopKey()
		}
		testkit.OK(t, errorOf(s.session().Disown(t.Context(), shop, Preparation{Mark: "dev/x", Claimed: c.isClaimed})))
		s.expect(stays, web, release.secretName(1))
	})
}

func TestASecretsFormerReleaseIsRemovedAsItHoldsTheValues(t *testing.T) {
	s := newStack(t)
	former := s.helm(helmManager, "apps/own-login").upgrade(chartOf(login))
	s.declareLogin("", func(o *wire.Object) { o.FormerRelease = "own-login" }).apply()
	s.expect(isGone, former.secretName(1))
	testkit.Equal(t, s.data(login), map[string]string{"password": encoded(password)})
}

func TestAnObjectThatAReleaseHasMadeInThePlaceOfOursIsNotTaken(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.remove(web)
	s.helm(helmProgram, shop).upgrade(chartOf(web))
	s.refuses(s.tryApply, "belongs to the Helm release apps/shop")
}

func TestAReleaseThatTheInventoryListsIsOursOnlyWhileItHasOurMark(t *testing.T) {
	s := newStack(t)
	ours := s.installShop(web)
	ours.drop()
	clear(s.releases)
	r := s.declare(object(web, someData)).refresh()
	ours.uninstall()
	s.helm(helmProgram, shop).upgrade(chartOf(web, db))
	_, failures := r.Plan(t.Context(), "main", State{}, s.inputs())
	testkit.Refused(t, errorOf(failures), "belongs to the Helm release apps/shop")
	testkit.OK(t, s.refresh().err)
	testkit.Equal(t, sortedKeys(s.inventory.Listed), []string{web})
}

func TestAnObjectThatABundleHandsOverStaysKeptFromHelm(t *testing.T) {
	s := newStack(t)
	bundle := s.helm(helmManager, "apps/dev-bundle-1").upgrade(revision{objects: []kube.Map{manifest(web, keptByHelm)}})
	s.declare(object(web, someData)).apply()
	bundle.upgrade(chartOf()).expect(stays, web)
}

func TestACRDThatWasHeldBackStaysWhileItsObjectsAreDeclared(t *testing.T) {
	s := newStack(t).declare(object("Widget apps/blue", ""))
	s.release(shop, revision{objects: []kube.Map{manifest(widgets, "spec: {group: example.com, names: {kind: Widget}}")}})
	s.apply().release(store, chartOf())
	s.installShop().expect(stays, widgets)
}
