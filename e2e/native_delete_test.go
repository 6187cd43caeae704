//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAnObjectIsDeletedOnlyOnceWhatReplacesItIsReady(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		version := func(configMap, image string) {
			reader := workloadYAML("Deployment", "web", image, "",
				fmt.Sprintf("envFrom: [{configMapRef: {name: %s}}],", configMap))
			p.declare("timeout: 5s,", configMapYAML(configMap, "1"), reader)
		}
		version("settings-1", "1")
		p.converge()
		version("settings-2", "missing")
		p.planShows("to delete: ConfigMap default/settings-1")
		p.applyFails("not ready after 5s")
		p.get("configmap settings-1")
		version("settings-3", "2")
		p.converge()
		p.expectGone("configmap settings-1", "configmap settings-2")
	})
}

func TestWhatAnotherOwnerHasTakenIsNotDeleted(t *testing.T) {
	p := newProject(t, "terraform")
	taken := []string{"by-helm", "by-flux", "by-project", "by-kubectl-engine", "made-again"}
	objects := []string{configMapYAML("stays", "1"), configMapYAML("ours", "1")}
	for _, name := range taken {
		objects = append(objects, configMapYAML(name, "1"))
	}
	p.declare("", objects...)
	p.converge()
	p.kubectl("annotate", "configmap", "by-helm", "meta.helm.sh/release-name=shop", "meta.helm.sh/release-namespace=default")
	p.kubectl("label", "configmap", "by-flux", "kustomize.toolkit.fluxcd.io/name=apps",
		"kustomize.toolkit.fluxcd.io/namespace=flux-system")
	// Its stack has the same name.
	other := &project{T: p.T, cli: p.cli, dir: p.TempDir(), home: p.home, cluster: p.cluster}
	other.declare("", configMapYAML("by-project", "1"))
	other.apply()
	// A later change of ours does not take an object back from Helm or Flux.
	objects[2], objects[3] = configMapYAML("by-helm", "2"), configMapYAML("by-flux", "2")
	p.declare("", objects...)
	p.converge()
	// The copy has our annotation.
	exported := p.get("configmap made-again")
	exported.SetUID("")
	exported.SetResourceVersion("")
	p.kubectl("delete", "configmap", "made-again")
	p.kubectlApply(string(must(exported.MarshalJSON())))
	other.dir = p.TempDir()
	other.declare("engine: kubectl,", configMapYAML("by-kubectl-engine", "1"))
	other.apply()

	p.declare("", objects[0])
	p.planShows("as the Helm release default/shop has taken it", "as the Kustomization flux-system/apps has taken it",
		"as the stack dev has taken it")
	p.converge()
	p.expectGone("configmap ours")
	p.destroy()
	for _, name := range taken {
		p.get("configmap " + name)
	}
}

func TestWhatAnotherStackOfTheProjectDeclaresIsNotDeleted(t *testing.T) {
	p := newProject(t, "tofu")
	synth := func(dev, other string) {
		p.write("dev.yaml", dev)
		p.write("other.yaml", other)
		p.write("fluxstack.yaml", fmt.Sprintf(`defaults:
  cluster: {kubeconfig: %q, context: %s}
stacks:
  dev: {manifests: {app: {sources: [dev.yaml]}}}
  other: {manifests: {app: {sources: [other.yaml]}}}`, p.cluster.Kubeconfig, p.cluster.Context))
		p.resynth()
	}
	synth(inOneFile(configMapYAML("own", "1"), configMapYAML("moved", "1"), configMapYAML("shared", "1")),
		configMapYAML("shared", "1"))
	p.converge()
	same := p.watch("configmap moved", "configmap shared")
	synth(inOneFile(configMapYAML("own", "1"), configMapYAML("shared", "1")),
		inOneFile(configMapYAML("moved", "1"), configMapYAML("shared", "1")))
	p.converge()
	p.destroy()
	p.expectGone("configmap own")
	same()
}

func TestAControllerOutlivesTheObjectsThatHaveItsFinalizer(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		// No edge leads from the Service to its controller.
		p.declare("", deploymentYAML("controller", "1"),
			"apiVersion: v1\nkind: Service\nmetadata: {name: shop}\nspec: {ports: [{port: 80}]}")
		p.converge()
		p.kubectl("patch", "service", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":["lab.test/cleanup"]}}`)
		result := make(chan error, 1)
		go func() {
			_, err := p.terraform.Destroy(p.Context())
			result <- err
		}()
		p.eventually("the Service is being deleted", func() bool { return p.find("service shop") == nil })
		p.expectStillApplying(result)
		p.get("deployment controller")
		p.kubectl("patch", "service", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
		p.ok(<-result)
		p.expectGone("deployment controller")
	})
}

func TestAnObjectThatIsBeingDeletedIsMadeAgainOnceItHasGone(t *testing.T) {
	p := newProject(t, "terraform")
	finalizers := func(list string) {
		p.kubectl("patch", "configmap", "held", "--type=merge", "-p", `{"metadata":{"finalizers":`+list+`}}`)
	}
	p.declare("timeout: 2s,", configMapYAML("held", "1"), configMapYAML("stays", "1"))
	p.converge()
	finalizers(`["lab.test/cleanup"]`)
	p.declare("", configMapYAML("stays", "1"))
	p.applyFails("ConfigMap default/held: is still being deleted after 2s, held by lab.test/cleanup")
	p.planShows("to delete: ConfigMap default/held")

	p.declare("", configMapYAML("held", "1"), configMapYAML("stays", "1"))
	result := p.applyInBackground()
	p.expectStillApplying(result)
	finalizers("null")
	p.ok(<-result)
	p.get("configmap held")
	p.expectNoChanges()
}

func TestATeardownSparesANamespaceOrCRDThatHoldsDeclaredObjects(t *testing.T) {
	p := newProject(t, "terraform")
	database := "apiVersion: lab.test/v1\nkind: Database\nmetadata: {name: orders, namespace: apps}"
	p.write("namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: apps}")
	p.write("crds.yaml", string(must(os.ReadFile("testdata/drift/crds.yaml"))))
	p.write("app.yaml", database)
	p.synth("manifests:\n  app: {sources: [namespace.yaml, crds.yaml, app.yaml], teardown: true}")
	p.converge()
	same := p.watch("database apps/orders")
	p.declare("teardown: true,", database)
	p.planShows("as it holds objects that are still declared")
	p.converge()
	same()
	p.expectGone("crd allowlists.lab.test")
}

func TestANamespaceOnAClusterScopedKindCountsForNothing(t *testing.T) {
	p := newProject(t, "tofu")
	p.kubectlApply(strings.ReplaceAll(string(must(os.ReadFile("testdata/drift/crds.yaml"))), "Namespaced", "Cluster"))
	stamped := func(namespace string) {
		p.declare("", fmt.Sprintf("apiVersion: lab.test/v1\nkind: AllowList\nmetadata: {name: office, namespace: %q}", namespace))
		p.converge()
	}
	stamped("one")
	same := p.watch("allowlist office")
	stamped("two")
	stamped("")
	same()
	p.destroy()
	p.expectGone("allowlist office")
}

func TestObjectsKeepTheirIdentityAsTheirGroupsComeAndGo(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
		p.write("chart/templates/shop.yaml", configMapYAML("of-chart", "1"))
		synth := func(releaseWaitsFor, setWaitsFor string, objects ...string) {
			p.write("app.yaml", inOneFile(objects...))
			p.synth(`manifests:
  app: {sources: [app.yaml], timeout: 3s, dependsOn: [%s]}
releases:
  shop: {chart: chart, dependsOn: [%s]}`, setWaitsFor, releaseWaitsFor)
		}
		synth("", "", configMapYAML("stays", "1"), configMapYAML("first", "1"), configMapYAML("second", "1"))
		p.converge()
		same := p.watch("configmap stays")
		synth("manifests.app", "", configMapYAML("stays", "1"), configMapYAML("second", "1"))
		p.planShows("stays in the cluster, under another resource of this stack")
		p.converge()
		p.expectGone("configmap first")

		// The old group goes, and the apply fails before the cleanup.
		synth("", "releases.shop", configMapYAML("stays", "1"), deploymentYAML("web", "missing"))
		p.applyFails("not ready after 3s")
		p.get("configmap second")
		synth("", "releases.shop", configMapYAML("stays", "1"))
		p.converge()
		p.expectGone("configmap second", "deployment web")
		same()

		p.synth("releases:\n  shop: {chart: chart}")
		p.converge()
		p.expectGone("configmap stays")
	})
}

func TestADestroyGetsPastANamespaceThatHasGoneAndAChangeThatIsRejected(t *testing.T) {
	onEither(t, func(p *project) {
		p.kubectl("create", "namespace", "gone")
		orphan := strings.Replace(configMapYAML("orphan", "1"), "name: orphan", "name: orphan, namespace: gone", 1)
		p.declare("", orphan, configMapYAML("other", "1"))
		p.apply()
		p.kubectl("delete", "namespace", "gone")
		p.destroy()
		p.expectGone("configmap other")

		p.declare("wait: false,", jobYAML("migrate", "1", ""))
		p.apply()
		p.declare("wait: false,", jobYAML("migrate", "2", ""))
		_, err := p.terraform.Destroy(p.ctx(), "-refresh=false")
		p.ok(err)
		p.expectGone("job migrate")
	})
}

func TestADestroyLeavesNothingHoweverTheAppliesBeforeItFailed(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
		p.write("chart/templates/shop.yaml", `{{ fail "broken chart" }}`)
		behindRelease := func() {
			p.synth("releases:\n  shop: {chart: chart}\nmanifests:\n  app: {sources: [app.yaml], dependsOn: [releases.shop]}")
		}
		// The old group goes, and the new one is never made.
		p.declare("", configMapYAML("one", "1"))
		p.apply()
		behindRelease()
		p.applyFails("broken chart")
		p.get("configmap one")
		p.destroy()
		p.expectGone("configmap one")

		// There has never been a cleanup.
		p.declare("", configMapYAML("two", "1"), jobYAML("broken", "crash", ""))
		p.applyFails("the Job has failed")
		behindRelease()
		p.destroy()
		p.expectGone("configmap two", "job broken")
	})
}

func TestAnObjectThatMovedThereAndBackIsStillOursToDelete(t *testing.T) {
	p := newProject(t, "tofu")
	moving := configMapYAML("moving", "1")
	for _, places := range [][2]string{{moving, ""}, {"", moving}, {moving, ""}, {"", ""}} {
		p.declareAroundRelease("", "", places[0], places[1])
		p.apply("-refresh=false")
	}
	p.expectGone("configmap moving")
	p.expectNoChanges()
}

func TestANewGroupDoesNotHastenTheDeletionOfWhatHasAFinalizer(t *testing.T) {
	p := newProject(t, "terraform")
	p.runWorkloads()
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	p.declare("", configMapYAML("old", "1"))
	p.apply()
	p.kubectl("patch", "configmap", "old", "--type=merge", "-p", `{"metadata":{"finalizers":["lab.test/cleanup"]}}`)
	p.write("app.yaml", jobYAML("new", "crash", ""))
	p.synth("releases:\n  shop: {chart: chart}\nmanifests:\n  app: {sources: [app.yaml], dependsOn: [releases.shop]}")
	p.applyFails("the Job has failed")
	p.get("configmap old")
}

func TestATeardownSparesTheNamespaceOfARelease(t *testing.T) {
	p := newProject(t, "terraform")
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	for _, namespace := range []string{"apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}", ""} {
		p.write("app.yaml", inOneFile(configMapYAML("stays", "1"), namespace))
		p.synth("releases:\n  shop: {chart: chart, namespace: shop}\nmanifests:\n  app: {sources: [app.yaml], teardown: true}")
		p.converge()
		p.get("namespace shop")
	}
}

func TestWhatHasAFinalizerGoesBeforeTheReleaseThatLeavesWithIt(t *testing.T) {
	p := newProject(t, "terraform")
	p.declareAroundRelease(configMapYAML("controller", "1"), "", "", "")
	p.apply()
	p.kubectl("patch", "configmap", "late", "--type=merge", "-p", `{"metadata":{"finalizers":["lab.test/cleanup"]}}`)
	p.synth("manifests:\n  early: {sources: [early.yaml]}")
	result := p.applyInBackground()
	p.eventually("the object is being deleted", func() bool { return p.find("configmap late") == nil })
	p.get("configmap controller")
	p.kubectl("patch", "configmap", "late", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	p.ok(<-result)
	p.expectGone("configmap controller")
}
