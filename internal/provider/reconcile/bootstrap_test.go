package reconcile

import (
	"net/http"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	root, rootSource = "Kustomization flux/flux", "GitRepository flux/flux"
	controller       = "Deployment flux/kustomize-controller"
	deployKey        = "Secret flux/flux"
	partOfFlux       = "metadata: {labels: {" + partOfLabel + ": flux, " + instanceLabel + ": flux, control-plane: controller}}"
	fleetLogin       = "spec: {url: fleet.git, secretRef: {name: flux}}"
)

func syncing(o *wire.Object) { o.Prompt = syncRequest }

// bootstrap installs Flux as flux bootstrap does, and declares the same in the stack.
func (s *testStack) bootstrap() Adoption {
	s.put("flux", "Namespace flux", "")
	s.put("flux", "CustomResourceDefinition kustomizations.kustomize.toolkit.fluxcd.io", partOfFlux)
	s.put("flux", controller, partOfFlux)
	s.put("flux", deployKey, someData)
	s.put("flux", web, labelsOfFleet)
	s.put("flux", rootSource, fleetLogin)
	s.put("flux", root, "spec: {path: prod}, "+inventoryOf(controller, root, web))
	s.declare(object(root, "spec: {path: prod}", syncing), object(rootSource, fleetLogin, syncing))
	return Adoption{Namespace: "flux", Controllers: []string{"kustomize-controller"}, Keys: []string{"flux"}}
}

func (s *testStack) adopt(wanted Adoption) error {
	return errorOf(s.session().Adopt(s.t.Context(), wanted))
}

func TestFluxIsNotInstalledOverABootstrappedOneUnlessItAdopts(t *testing.T) {
	s := newStack(t)
	s.bootstrap()
	s.refuses(s.tryApply, "the cluster already runs a Flux in flux", "set adopt: true")
	testkit.Equal(t, s.session().AwaitsAdoption(t.Context()), true)
	for _, o := range s.file.Groups["main"] {
		o.AdoptsFlux = true
	}
	testkit.OK(t, s.plan())
}

func TestAnAdoptionMarksFluxsOwnObjectsAndRemovesTheOldKey(t *testing.T) {
	s := newStack(t)
	testkit.OK(t, s.adopt(s.bootstrap()))
	for name, want := range map[string]string{controller: kube.FluxMarkValue, root: kube.FluxMarkValue, web: ""} {
		testkit.Equal(t, s.annotation(name, kube.FluxMark), want)
	}
	s.expect(isGone, deployKey)
}

func TestAnAdoptionDeletesNoKeyButBootstraps(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"Helm installed this Flux": func(s *testStack) { s.put("helm", controller, marksOfShop) },
		"the key is from an earlier try": func(s *testStack) {
			s.put("HashiCorp", deployKey, "metadata: {annotations: {"+kube.FluxMark+": disabled}}")
		},
	}, func(t *testing.T, s *testStack, arrange func(*testStack)) {
		wanted := s.bootstrap()
		arrange(s)
		testkit.OK(t, s.adopt(wanted))
		s.expect(stays, deployKey)
	})
}

func TestAnAdoptionKeepsTheOldKeyIfItCannotMarkFlux(t *testing.T) {
	s := newStack(t)
	wanted := s.bootstrap()
	s.fail(http.MethodPatch, controller, errForbidden)
	testkit.Refused(t, s.adopt(wanted), controller, "no right")
	s.expect(stays, deployKey)
}

func TestAnAdoptionThatWouldBreakSomethingIsRefused(t *testing.T) {
	cases(t, map[string]func(*testStack, *Adoption) string{
		"Flux is in another namespace": func(_ *testStack, wanted *Adoption) string {
			wanted.Namespace = "apps"
			return "the Flux to adopt runs in flux"
		},
		"a controller is left out": func(s *testStack, _ *Adoption) string {
			s.put("flux", "Deployment flux/helm-controller", partOfFlux)
			return "add helm to flux.controllers"
		},
		"the Kustomization is left out": func(s *testStack, _ *Adoption) string {
			s.declare(object(rootSource, fleetLogin, syncing))
			return "declare it under flux, with the path prod"
		},
		"the path differs": func(s *testStack, _ *Adoption) string {
			s.put("flux", root, "spec: {path: staging}")
			return `spec.path is "staging", and is declared as "prod".`
		},
		"another source has the key": func(s *testStack, _ *Adoption) string {
			s.put("flux", "GitRepository flux/charts", "spec: {url: charts.git, secretRef: {name: flux}}")
			return "logs in with the Secret flux"
		},
		"the sources cannot be read": func(s *testStack, _ *Adoption) string {
			s.fail(http.MethodGet, "GitRepository", errForbidden)
			return "no right"
		},
	}, func(t *testing.T, s *testStack, arrange func(*testStack, *Adoption) string) {
		wanted := s.bootstrap()
		refusal := arrange(s, &wanted)
		testkit.Refused(t, errorOf(s.session().CheckAdoption(t.Context(), wanted)), refusal)
		s.refuses(func() error { return s.adopt(wanted) }, refusal)
	})
}

func TestAnAdoptionMayChangeHowFluxSyncsButNotWhat(t *testing.T) {
	for name, c := range map[string]struct{ live, declared, want string }{
		"another interval and login": {"interval: 1m, secretRef: a, force: false", "interval: 1h", ""},
		"the same path":              {"path: clusters/prod/", "path: ./clusters/prod", ""},
		"a path not known yet":       {"path: ./a", "path: " + quote("./"+unknownText), ""},
		"another key for SOPS":       {"decryption: {provider: sops}", "decryption: {secretRef: ours}", ""},
		"no SOPS":                    {"decryption: sops", "", `spec.decryption is "sops", and is not declared.`},
		"pruning":                    {"prune: false", "prune: true", "spec.prune is false, and is declared as true."},
	} {
		spec := func(fields string) kube.Map { return manifest(root, "spec: {"+fields+"}").Map("spec") }
		t.Run(name, func(t *testing.T) { testkit.Equal(t, joinLines(syncChanges(spec(c.live), spec(c.declared))), c.want) })
	}
}
