package reconcile

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	fleet, fleetSource = "Kustomization apps/fleet", "GitRepository apps/fleet"
	fleetSpec          = "spec: {sourceRef: {kind: GitRepository, name: fleet}}"
)

func inventoryOf(names ...string) string {
	var entries []string
	for _, name := range names {
		ref := refNamed(name)
		entries = append(entries, fmt.Sprintf("{id: %s_%s_%s_%s, v: v1}", ref.Namespace, ref.Name, ref.Group, ref.Kind))
	}
	return "status: {inventory: {entries: [" + strings.Join(entries, ", ") + "]}}"
}

// holdInFlux makes a Kustomization whose repository has these objects.
func (c *testCluster) holdInFlux(names ...string) {
	c.put("kustomize-controller", fleet, fleetSpec+", "+inventoryOf(names...))
}

func TestFluxIsKeptOffWhatTheStackApplies(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"in a set":     func(s *testStack) { s.declare(object(web, someData)) },
		"in a release": func(s *testStack) { s.release(shop, chartOf(web)) },
	}, func(t *testing.T, s *testStack, declare func(*testStack)) {
		declare(s)
		testkit.Equal(t, s.apply().annotation(web, kube.FluxMark), kube.FluxMarkValue)
		s.put("kubectl", web, "metadata: {annotations: {"+kube.FluxMark+": null}}")
		s.expectChanges(true)
		testkit.Equal(t, s.apply().annotation(web, kube.FluxMark), kube.FluxMarkValue)
	})
}

func TestAnObjectThatIsDeclaredAsSharedWithFluxStaysSo(t *testing.T) {
	s := newStack(t).declare(object(web, "metadata: {annotations: {"+kube.FluxMark+": enabled}}")).apply()
	testkit.Equal(t, s.annotation(web, kube.FluxMark), "enabled")
	s.expectChanges(false)
}

func TestAnObjectThatMovesToFluxsRepositoryIsHandedOver(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"from a set":               func(s *testStack) { s.declare() },
		"from a chart":             func(s *testStack) { s.release(shop, chartOf()) },
		"from a release that goes": func(s *testStack) { s.releases[shop].drop() },
	}, func(t *testing.T, s *testStack, drop func(*testStack)) {
		s.declare(object(web, someData)).release(shop, chartOf(db))
		s.apply().holdInFlux(web, db)
		drop(s)
		s.apply().expect(stays, web, db)
		moved := db
		if len(s.file.Groups["main"]) == 0 {
			moved = web
		}
		testkit.Equal(t, s.annotation(moved, kube.FluxMark), "")
		testkit.Equal(t, s.get(moved).String("metadata", "labels", fluxName), "fleet")
		if s.annotation(fleet, syncRequest) == "" {
			t.Error("Flux was not asked to take it")
		}
	})
}

func TestFluxIsAskedForItsLatestCommitBeforeAnythingIsDeleted(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.holdInFlux()
	s.put("flux", fleetSource, "")
	// Each controller acts only after its object has been looked at once.
	looks := map[string]int{}
	s.onRequest(func(method, name string) error {
		if method == http.MethodGet {
			looks[name]++
		}
		switch o := s.objects[name]; {
		case looks[name] != 2:
		case name == fleetSource:
			fetched := kube.Map{"lastHandledReconcileAt": o.GetAnnotations()[syncRequest]}
			o.Object["status"] = map[string]any(fetched.With("new", "artifact", "revision"))
		case name == fleet:
			o.Object = manifest(fleet, inventoryOf(web)).With("new", "status", "lastAppliedRevision")
		}
		return nil
	})
	s.declare().apply().expect(stays, web)
}

func TestAKustomizationIsNoHeirIfItWouldNotKeepTheObject(t *testing.T) {
	fleetWith := func(fields string) func(*testStack) { return func(s *testStack) { s.put("kubectl", fleet, fields) } }
	ours := func(s *testStack) { s.declare(object(web, someData), object(fleet, fleetSpec)).apply() }
	cases(t, map[string]outcome{
		"it applies to another cluster": {fleetWith("spec: {kubeConfig: {secretRef: far}}"), isGone},
		"it is being deleted":           {fleetWith(`metadata: {deletionTimestamp: "2001-01-01T00:00:00Z"}`), isGone},
		"it is ours, and goes too":      {ours, isGone},
		"it is ours, and goes to another stack": {func(s *testStack) {
			ours(s)
			s.file.OtherStacks = fullKeys(fleet)
		}, stays},
		"it is ours and a stranger's": {func(s *testStack) {
			ours(s)
			s.stack("far").declare(object(fleet, fleetSpec)).apply()
		}, stays},
	}, func(_ *testing.T, s *testStack, c outcome) {
		s.declare(object(web, someData)).apply().holdInFlux(web)
		c.arrange(s)
		s.destroy()
		s.expect(c.exists, web)
	})
}

func TestTheStacksOwnKustomizationIsAnHeirWhileItIsDeclared(t *testing.T) {
	s := newStack(t).declare(object(web, someData), object(fleet, fleetSpec)).apply()
	s.holdInFlux(web)
	s.declare(object(fleet, fleetSpec)).apply().expect(stays, web)
}

func TestAnObjectFromFluxBecomesWhatIsDeclaredUnlessOthersFillIt(t *testing.T) {
	type arrival struct {
		declared    *wire.Object
		keepsFields bool
	}
	cases(t, map[string]arrival{
		"a ConfigMap": {object(web, ""), false},
		"a Namespace": {object(namespace, ""), true},
		"a Secret":    {object(login, ""), true},
		"a stand-in":  {object(web, "", func(o *wire.Object) { o.StandIns = []string{"data.ca"} }), true},
	}, func(t *testing.T, s *testStack, c arrival) {
		name := c.declared.Key
		s.applyAs("kustomize-controller", name, labelsOfFleet+", data: {theirs: x}")
		s.declare(c.declared).apply()
		testkit.Refused(t, errorOf(s.warnings), "is taken from the Kustomization apps/fleet")
		testkit.Equal(t, s.data(name)["theirs"] != "", c.keepsFields)
		testkit.Equal(t, s.get(name).String("metadata", "labels", fluxName), "")
	})
}

func TestAnObjectThatBothHaveAppliedKeepsFluxsFields(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.applyAs("kustomize-controller", web, labelsOfFleet+", data: {theirs: x}")
	clear(s.groups)
	testkit.Equal(t, s.apply().data(web), map[string]string{"k": "v", "theirs": "x"})
}

func TestAnInventoryNamesARoleWithItsColons(t *testing.T) {
	k := kustomization{&api.Object{Object: manifest(fleet,
		"status: {inventory: {entries: [{id: _system__web_rbac.authorization.k8s.io_ClusterRole, v: v1}, {id: broken}]}}")}}
	want := api.Ref{ID: kube.ClusterRole.Named("", "system:web"), APIVersion: "rbac.authorization.k8s.io/v1"}
	testkit.Equal(t, k.inventory(), []api.Ref{want})
}
