package reconcile

import (
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// The tests apply releases in the order of their names.
const early, shop, store = "apps/early", "apps/shop", "apps/store"

const notOurs = "was not installed by this stack"

func shopKey() []string { return []string{wire.FullKey(wire.ReleaseID(shop))} }

func (s *testStack) installShop(names ...string) *testRelease {
	s.t.Helper()
	release := s.release(shop, chartOf(names...))
	s.apply()
	return release
}

func TestAReleaseThatIsSomeoneElsesIsRefusedUntilItIsAdopted(t *testing.T) {
	type foreign struct {
		install func(*testStack)
		refusal string
	}
	by := func(manager, status string) foreign {
		return foreign{func(s *testStack) { s.helm(manager, shop).upgrade(chartOf(web).ending(status)) }, notOurs}
	}
	cases(t, map[string]foreign{
		"the helm program's":             by(helmProgram, ""),
		"another Terraform's failed one": by(helmManager, helmstore.Failed),
		"another stack's":                {func(s *testStack) { s.stack("far").installShop(web) }, "another stack, named far"},
		"that of a stack of our name":    {func(s *testStack) { s.stack("dev").installShop(web) }, "another stack, named dev"},
		"one that a neighbour declares": {func(s *testStack) {
			s.stack("next").installShop(web)
			s.file.Neighbours, s.file.OtherStacks = []string{"next"}, shopKey()
		}, "another stack, named next"},
	}, func(_ *testing.T, s *testStack, c foreign) {
		c.install(s)
		release := s.release(shop, chartOf(web))
		s.refuses(s.plan, c.refusal, "set adopt: true")
		s.refuses(s.applyPlan, c.refusal, "set adopt: true")
		release.declared().Adopt = true
		s.apply().expectChanges(false)
	})
}

func TestAnotherTerraformsReleaseIsNotClaimedSoHelmRefusesIt(t *testing.T) {
	s := newStack(t)
	s.helm(helmManager, shop).upgrade(chartOf(web))
	release := s.release(shop, chartOf(web))
	for range 2 {
		release.prepare(s.applyInventory(s.newRun()))
		testkit.Equal(t, []bool{release.before.Claimed, release.before.Installed}, []bool{false, false})
	}
	release.refresh(s.newRun())
	testkit.Equal(t, release.before.Installed, false)
}

func TestAReleaseThatSomeoneMadeAfterOurInstallFailedIsNotOurs(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"with the helm program": func(s *testStack) {
			s.helm(helmProgram, shop).upgrade(chartOf(web).ending(helmstore.Failed))
		},
		"with another stack": func(s *testStack) { s.stack("far").installShop(web) },
		"with another stack, and failed": func(s *testStack) {
			theirs := s.helm(helmManager, shop).upgrade(chartOf(web).ending(helmstore.Failed))
			s.put("fluxstack", theirs.secretName(1), "metadata: {labels: {fluxstack/stack: far.x}}")
		},
	}, func(_ *testing.T, s *testStack, install func(*testStack)) {
		release := s.release(shop, chartOf(web))
		release.prepare(s.applyInventory(s.newRun()))
		install(s)
		s.refuses(s.plan, "Nothing was changed")
		s.destroy()
		s.expect(stays, web, release.secretName(1))
	})
}

func TestAnAdoptionThatWouldKeepUndeclaredValuesIsRefused(t *testing.T) {
	s := newStack(t)
	s.helm(helmProgram, shop).upgrade(revision{config: kube.Map{"replicas": 2}})
	release := s.release(shop, chartOf())
	release.declared().Adopt = true
	s.refuses(s.tryApply, "has values, and this stack gives it none", "helm get values shop --namespace apps")
	release.settings["values"] = []any{"replicas: 2"}
	s.apply()
}

func TestAReleaseThatAnotherHasTakenIsNeitherUpgradedNorUninstalled(t *testing.T) {
	s := newStack(t)
	release := s.installShop(web)
	release.uninstall()
	s.helm(helmManager, shop).upgrade(chartOf(web))
	testkit.Refused(t, s.plan(), notOurs, "Check that this is the right cluster")
	release.drop()
	s.refuses(s.plan, notOurs, "terraform state rm")
	s.refuses(s.applyPlan, notOurs, "terraform state rm")
}

func TestAReleaseMovesToANeighbourWithItsObjects(t *testing.T) {
	s := newStack(t)
	release := s.installShop(web)
	release.drop()
	s.file.OtherStacks = shopKey()
	uid, stored := s.uid(web), release.listed(1)
	testkit.OK(t, s.plan())
	testkit.Equal(t, len(s.inventory.Listed), 0)
	s.release(store, chartOf())
	s.apply()
	testkit.Equal(t, release.listed(1), stored)
	next := s.stack("next")
	next.file.Neighbours = []string{"dev"}
	testkit.Equal(t, next.installShop(web).before.Installed, true)
	testkit.Equal(t, s.uid(web), uid)
}

func TestDisowningLeavesAnotherStacksLabels(t *testing.T) {
	s := newStack(t)
	theirs := s.stack("far").installShop(web)
	testkit.OK(t, errorOf(s.session().Disown(t.Context(), shop, Preparation{Mark: "dev/x"})))
	testkit.Contains(t, theirs.label(ownerLabel), "far.")
}

func TestAReleaseIsDueUntilOurOwnRevisionHasBeenChecked(t *testing.T) {
	s := newStack(t)
	release := s.installShop(web)
	expectDue := func(why string) {
		t.Helper()
		s.expectChanges(true)
		testkit.Equal(t, release.before.Due, why)
		s.apply().expectChanges(false)
	}
	s.helm(helmProgram, shop).upgrade(chartOf(web))
	expectDue("revision 2 was made outside Terraform")
	release.upgrade(chartOf(web).ending(helmstore.Failed))
	expectDue("revision 4 is failed")
	release.prepare(s.applyInventory(s.newRun()))
	expectDue("the last apply did not finish")
	release.uninstall()
	expectDue("is not installed")
}

func TestAReleaseThatCannotBeReadFailsTheRefresh(t *testing.T) {
	s := newStack(t)
	release := s.installShop(web)
	s.fail(http.MethodGet, "Secret", errForbidden)
	_, failures := s.session().RefreshPreparation(t.Context(), shop, *release.before)
	testkit.Refused(t, errorOf(failures), "no right")
}

func TestAPendingReleaseIsFreedUnlessSomeoneElsesHelmMayBeAtWork(t *testing.T) {
	cases(t, map[string]string{"ours": helmManager, "theirs": helmProgram}, func(t *testing.T, s *testStack, manager string) {
		release := s.installShop(web)
		release.declared().Timeout = 600
		s.helm(manager, shop).upgrade(chartOf(web).ending("pending-upgrade"))
		if manager == helmProgram {
			s.refuses(s.tryApply, "someone else's Helm is at work on it (pending-upgrade)")
			release.declared().Timeout = 1e-9
		}
		s.apply()
		testkit.Equal(t, release.content(2).String("info", "status"), helmstore.Failed)
	})
}

func TestAnEditToAReleaseIsNamedWithoutItsValueAndMended(t *testing.T) {
	s := newStack(t)
	release := s.installShop(web, db)
	s.put("kubectl", web, "data: {from: "+formerPassword+", theirs: x}")
	s.remove(db)
	s.expectChanges(true)
	testkit.Equal(t, release.after.Due, web+": differs from the chart in data.from\n"+db+": was deleted")
	testkit.Equal(t, s.apply().data(web), map[string]string{"from": "chart", "theirs": "x"})
	s.expect(stays, db)
}

func TestAFailedMendStaysInThePlanWithoutTheServersWords(t *testing.T) {
	s := newStack(t)
	s.installShop(web).put("kubectl", web, "data: {from: edit}")
	s.fail(http.MethodPatch, web, apierrors.NewBadRequest(password))
	s.expectChanges(true)
	expectHidden(t, s.state())
	testkit.Refused(t, s.applyPlan(), web)
	testkit.Equal(t, s.releases[shop].after.Due, "the last apply did not finish")
}

func TestAMendLeavesTheFieldsThatAreOthers(t *testing.T) {
	const name = "Deployment apps/web"
	s := newStack(t)
	chart := revision{objects: []kube.Map{manifest(name, "spec: {replicas: 1, left: chart, blank: null, ours: chart}")}}
	s.release(shop, chart).declared().LeaveFields = map[string][]string{"Deployment": {"spec.left"}}
	s.apply().put("controller", name, "spec: {left: theirs, blank: theirs, ours: edited}")
	s.do(write{name: name, manager: "autoscaler", subresource: "scale", body: manifest(name, "spec: {replicas: 5}")})
	want := kube.Map{"replicas": int64(5), "left": "theirs", "blank": "theirs", "ours": "chart"}
	testkit.Equal(t, s.apply().get(name).Map("spec"), want)
	testkit.Equal(t, isAutoscaled(s.live(name)), true)
}

func TestAChartsJobThatDeletedItselfIsNotRunAgain(t *testing.T) {
	s := newStack(t)
	s.release(shop, revision{objects: []kube.Map{manifest(job, "spec: {ttlSecondsAfterFinished: 1}")}})
	s.apply().remove(job)
	s.expectChanges(false)
}

func (r *testRelease) givePassword(declared, stored string) {
	r.stack.giveSecret(wire.SecretValues, "password", declared)
	r.chart.config = kube.Map{"password": stored}
}

func TestASecretValueIsComparedWithTheReleaseAndNeverStored(t *testing.T) {
	s := newStack(t)
	release := s.release(shop, chartOf(web))
	release.givePassword(formerPassword, formerPassword)
	s.apply().expectChanges(false)
	digest := release.before.Digest
	release.givePassword(password, formerPassword)
	testkit.Refused(t, s.tryApply(), "was upgraded without its secret value password")
	testkit.Equal(t, release.label(checkedLabel), "")
	release.givePassword(password, password)
	s.apply().expectChanges(false)
	expectHidden(t, s.state())
	testkit.Equal(t, release.before.Digest, digest)
}

func TestNotesAreTakenOutOfOurOwnRevisionsAlone(t *testing.T) {
	type made struct {
		by    func(*testRelease)
		notes string
	}
	cases(t, map[string]made{
		"one that was checked": {func(*testRelease) {}, ""},
		"one that failed":      {func(r *testRelease) { r.upgrade(chartOf().ending(helmstore.Failed)) }, ""},
		"one that someone's Helm is making": {func(r *testRelease) {
			r.testCluster.helm(helmProgram, shop).upgrade(chartOf().ending("pending-upgrade"))
		}, chartNotes},
		"a stranger's": {func(r *testRelease) {
			r.uninstall()
			r.testCluster.helm(helmProgram, shop).upgrade(chartOf())
		}, chartNotes},
	}, func(t *testing.T, s *testStack, c made) {
		release := s.installShop()
		c.by(release)
		testkit.OK(t, s.refresh().err)
		testkit.Equal(t, release.content(release.count()).String("info", "notes"), c.notes)
	})
}

func TestTheFirstSecretValuesOfAFailedUpgradeAreKeptFromTheHelmProvidersRefresh(t *testing.T) {
	s := newStack(t)
	// This release was carried over with no upgrade, so the helm provider does not hide its values yet.
	s.helm(helmManager, shop).upgrade(chartOf(web))
	release := s.installShop(web)
	testkit.Equal(t, release.count(), 1)
	release.givePassword(password, password)
	release.chart.status = helmstore.Failed
	testkit.Refused(t, s.tryApply(), errHelmFailed.Error())
	testkit.OK(t, s.plan())
	expectHidden(t, compact(release.content(2)))
}

func TestAReleaseThatHelmStoresElsewhereFailsTheApply(t *testing.T) {
	s := newStack(t)
	s.release(shop, chartOf())
	_, failures := s.session().InspectRelease(t.Context(), shop, Inspection{}, s.inputs())
	testkit.Refused(t, errorOf(failures), "unset HELM_DRIVER")
}

func TestAChartsCRDIsAppliedUnlessItIsSomeoneElses(t *testing.T) {
	theirs := func(fields string) func(*testStack) {
		return func(s *testStack) { s.put("kubectl", widgets, "spec: {versions: []}, "+fields) }
	}
	installed := func(fields string) func(*testStack) {
		return func(s *testStack) {
			s.helm(helmManager, shop).upgrade(chartOf())
			theirs("")(s)
			theirs(fields)(s)
		}
	}
	const followsStore = "metadata: {annotations: {fluxstack/release: " + store + "}}"
	type owner struct {
		arrange   func(*testStack)
		isApplied bool
	}
	cases(t, map[string]owner{
		"it is absent":              {func(*testStack) {}, true},
		"its release has gone":      {theirs(followsStore), true},
		"it was there before":       {theirs(""), false},
		"another stack declares it": {func(s *testStack) { s.file.OtherStacks = fullKeys(widgets) }, false},
		"Flux has taken it": {func(s *testStack) {
			theirs(followsStore)(s)
			theirs(labelsOfFleet)(s)
		}, false},
		"it follows another release": {func(s *testStack) {
			theirs(followsStore)(s)
			s.helm(helmProgram, store).upgrade(chartOf())
		}, false},
		"it follows a release that is yet to be installed": {func(s *testStack) {
			theirs(followsStore)(s)
			s.release(store, chartOf())
		}, false},
		"it came with the release":     {installed(""), true},
		"it is older than the release": {installed(`metadata: {creationTimestamp: "2001-01-01T00:00:00Z"}`), false},
		"it follows a release that may not be read": {func(s *testStack) {
			theirs("metadata: {annotations: {fluxstack/release: far/store}}")(s)
			s.fail(http.MethodGet, "Secret far/", errForbidden)
		}, false},
	}, func(t *testing.T, s *testStack, c owner) {
		s.onWrite(func(o *api.Object, _ bool) error {
			if o.GetKind() == kube.Definition.Kind {
				o.Object["status"] = statusWith("Established")
			}
			return nil
		})
		c.arrange(s)
		s.release(shop, chartOf()).settings = kube.Map{"chart": testkit.Dir(t, map[string]string{
			"Chart.yaml":       "{apiVersion: v2, name: shop, version: 1.0.0}",
			"crds/widget.json": compact(manifest(widgets, "spec: {group: example.com}")),
		})}
		testkit.Equal(t, s.apply().get(widgets).String("spec", "group") != "", c.isApplied)
		s.remove(widgets)
		s.expectChanges(c.isApplied)
	})
}

func TestAFieldIsComparedAgainOnceItIsNoLongerLeft(t *testing.T) {
	s := newStack(t)
	declared := s.release(shop, chartOf(web)).declared()
	declared.LeaveFields = map[string][]string{"ConfigMap": {"data.from"}}
	s.apply().put("controller", web, "data: {from: controller}")
	s.expectChanges(false)
	declared.LeaveFields = nil
	s.expectChanges(true)
}

func TestAChartsNamespaceThatIsDeclaredElsewhereIsNotMended(t *testing.T) {
	s := newStack(t)
	s.file.OtherStacks = fullKeys(namespace)
	s.installShop(namespace).put("fluxstack", namespace, "data: {from: another stack}")
	s.expectChanges(false)
}

func TestAMendedWorkloadThatIsNotReadyFailsTheApplyAndStaysInThePlan(t *testing.T) {
	const name = "Deployment apps/web"
	s := newStack(t)
	release := s.release(shop, revision{objects: []kube.Map{manifest(name, "spec: {replicas: 1}")}})
	release.declared().Wait = true
	s.apply().put("kubectl", name, "spec: {replicas: 0}")
	testkit.Refused(t, s.tryApply(), "not ready after")
	s.expectChanges(true)
	testkit.Equal(t, release.after.Due, name+": was not ready")
}
