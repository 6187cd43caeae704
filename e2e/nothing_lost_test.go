//go:build cluster

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/cluster"
)

const (
	kettleDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kettles.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kettle, plural: kettles}
  versions:
  - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	kitchen = "apiVersion: v1\nkind: Namespace\nmetadata: {name: kitchen}\n"
	claim   = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: disk}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
)

func kettle(version string, litres int) string {
	return fmt.Sprintf("apiVersion: example.com/%s\nkind: Kettle\nmetadata: {name: blue}\nspec: {litres: %d}\n", version, litres)
}

func secretYAML(password string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: %s}\ndata: {pin: NzQyOTE4MzY1}\n",
		password)
}

func documents(objects ...string) string { return strings.Join(objects, "---\n") }

// numbered returns ConfigMaps as YAML, and their names as watch takes them.
func numbered(count int) (objects, names []string) {
	for i := range count {
		objects, names = append(objects, configMap(fmt.Sprint("c", i), "v")), append(names, fmt.Sprint("configmap c", i))
	}
	return objects, names
}

func TestRearrangingFilesAndSetsGivesAnEmptyPlan(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		a, b, c := configMap("a", "1"), configMap("b", "2"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
		p.write("one.yaml", documents(a, b, secretYAML("hunter2"), kettleDefinition))
		p.write("two.yaml", documents(c, kettle("v1", 1)))
		p.synth("manifests:\n  first: {sources: [one.yaml]}\n  second: {sources: [two.yaml], dependsOn: [manifests.first]}")
		p.apply()

		p.write("one.yaml", documents(strings.Replace(c, "name: c", "name: c, namespace: default", 1), kettleDefinition, b))
		p.write("other/three.yml", documents(kettle("v1", 1), secretYAML("hunter2"), a))
		p.synth("manifests:\n  renamed: {sources: [one.yaml]}\n  also-renamed: {sources: [other], dependsOn: [manifests.renamed]}")
		p.expectNoChanges()
	})
}

func TestANewAPIVersionUpdatesTheObjectInPlace(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		p.write("kettle.yaml", documents(kettleDefinition, kettle("v1beta1", 1)))
		p.synth("manifests:\n  set: {sources: [kettle.yaml]}")
		p.apply()
		expectSame := p.watch("kettle blue")
		p.write("kettle.yaml", documents(kettleDefinition, kettle("v1", 2)))
		p.resynth()
		p.converge()
		expectSame()
		p.expectField("kettle blue", "2", "spec", "litres")
	})
}

func TestAClusterScopedResourceSurvivesItsDefinitionComingAndGoing(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		definition := strings.Replace(kettleDefinition, "Namespaced", "Cluster", 1)
		object := strings.Replace(kettle("v1", 1), "name: blue", "name: blue, namespace: kitchen", 1)
		p.kubectlApply(definition)
		p.write("kettle.yaml", object)
		p.synth("manifests:\n  set: {sources: [kettle.yaml]}")
		if p.engine == cluster.Kubectl {
			p.applyFails("is cluster-scoped")
			p.synth("manifests:\n  set: {sources: [kettle.yaml], scopes: {Kettle.example.com: Cluster}}")
		}
		p.converge()
		expectSame := p.watch("kettle blue")
		for _, text := range []string{documents(definition, object), object} {
			p.write("kettle.yaml", text)
			p.resynth()
			p.converge()
			expectSame()
		}
	})
}

func TestEveryChangeOfEngineKeepsTheObjectsOrIsRefused(t *testing.T) {
	onEither(t, func(p *project) {
		p.engine = cluster.Kubectl
		objects, names := numbered(20)
		p.write("set.yaml", documents(append(objects, kitchen, secretYAML("hunter2"))...))
		set := func(options string) { p.synth("manifests:\n  set: {sources: [set.yaml], %s}", options) }
		set("engine: kubectl")
		p.apply()
		expectSame := p.watch(append(names, "namespace kitchen", "secret login")...)
		change := func(options string) {
			p.Helper()
			set(options)
			p.converge()
			expectSame()
		}
		refused := func(options string) {
			p.Helper()
			set(options)
			before := p.state()
			p.applyFails("Nothing was changed")
			if expectSame(); strings.Count(p.state(), `"helm_release"`) != strings.Count(before, `"helm_release"`) {
				p.Fatal("the refused apply changed state")
			}
		}
		change("engine: helm")
		refused("engine: helm, bundle: renamed")
		refused("engine: kubectl")
		change("engine: helm, handOver: true")
		change("engine: helm, bundle: renamed, handOver: true")
		change("engine: kubectl")

		set("engine: kubernetes")
		p.applyFails("already exists")
		expectSame()
		change("engine: kubernetes, rules: [{match: {kind: ConfigMap}, adopt: true}]")
		change("engine: kubectl")
	})
}

func TestWithRemoteStateTheLastBundleCannotVanishUnchecked(t *testing.T) {
	onEither(t, func(p *project) {
		p.write("set.yaml", configMap("a", "1"))
		stack := "cluster: {kubeconfig: %q, context: lab, engine: kubectl, keepProviders: [%s]}\nbackend: {kubernetes: {secret_suffix: dev}}\nmanifests:\n  set: {sources: [set.yaml], engine: %s}"
		p.synth(stack, p.cluster.Kubeconfig, "", "helm")
		p.apply()
		expectSame := p.watch("configmap a")
		p.synth(stack, p.cluster.Kubeconfig, "helm, kubernetes", "kubectl")
		p.applyFails("main_add_bundles_to_keepProviders")
		p.synth(stack, p.cluster.Kubeconfig, "bundles", "kubectl")
		p.applyFails("Nothing was changed")
		expectSame()

		p.write("set.yaml", configMap("b", "1"))
		p.resynth()
		p.converge()
		p.expectGone("configmap a")
	})
}

func TestAnObjectCannotSlipFromOneBundleToAnother(t *testing.T) {
	onEither(t, func(p *project) {
		a, b, c := configMap("a", "1"), configMap("b", "1"), configMap("c", "1")
		sets := func(first, second, options string) {
			p.write("first.yaml", first)
			p.write("second.yaml", second)
			p.synth("manifests:\n  first: {sources: [first.yaml], engine: helm, %s}\n  second: {sources: [second.yaml], engine: helm}",
				options)
		}
		sets(documents(a, b), c, "")
		p.apply()
		expectSame := p.watch("configmap a", "configmap b", "configmap c")
		sets(a, documents(b, c), "")
		p.applyFails("the Helm bundle first (config: 1)")
		sets(documents(a, b), c, "handOver: true")
		p.apply()
		sets(a, documents(b, c), "handOver: true")
		p.converge()
		expectSame()
	})
}

func TestARejectedUpdateStaysInThePlan(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			onEither(t, func(p *project) {
				p.write("set.yaml", configMap("a", "old"))
				p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s}", engine)
				p.apply()
				allow := p.deny("configmaps", "a")
				p.write("set.yaml", configMap("a", "new"))
				p.resynth()
				p.applyFails("frozen")
				// While the policy is in force, engine native fails the plan itself.
				allow()
				if len(p.plan().Changes()) == 0 {
					p.Fatal("the plan forgot the update")
				}
				p.converge()
				p.expectField("configmap a", "new", "data", "value")
			})
		})
	}
}

func TestRemovingDeletesAllButWhatHoldsOthersUntilATeardown(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			onEither(t, func(p *project) {
				everything := documents(configMap("stays", "1"), configMap("goes", "1"), configMap("kept", "1"),
					secretYAML("hunter2"), kitchen, claim, kettleDefinition)
				holders := []string{"namespace kitchen", "pvc disk", "crd kettles.example.com"}
				p.write("set.yaml", everything)
				p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s, rules: [{match: {name: kept}, keep: true}]}",
					engine)
				p.apply()
				expectSame := p.watch(append(holders, "configmap stays", "configmap kept")...)
				p.write("set.yaml", configMap("stays", "1"))
				p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s}", engine)
				p.converge()
				p.expectGone("configmap goes", "secret login")
				expectSame()

				p.write("set.yaml", documents(kitchen, claim, kettleDefinition))
				p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s, teardown: true}", engine)
				p.converge()
				p.destroy()
				p.expectGone(holders...)
			})
		})
	}
}

func TestExistingObjectsAreAdoptedAndEditsShowInThePlan(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		p.kubectlApply(documents(configMap("a", "by hand"), secretYAML("by-hand")))
		expectSame := p.watch("configmap a", "secret login")
		p.write("set.yaml", documents(configMap("a", "ours"), secretYAML("hunter2")))
		p.synth("manifests:\n  set: {sources: [set.yaml], rules: [%s]}", p.adoptSecrets())
		p.converge()
		expectSame()
		p.expectField("configmap a", "ours", "data", "value")
		if got := p.secretValues("login")["password"]; got != "hunter2" {
			p.Errorf("the adopted Secret holds %q", got)
		}
		p.expectUnseen("hunter2", "742918365")

		edited, deleted := "update fluxstack_objects.main", "update fluxstack_objects.main"
		if p.engine == cluster.Kubectl {
			edited, deleted = "update kubectl_manifest.main_configmap_a_", "create kubectl_manifest.main_configmap_a_"
		}
		p.kubectl("patch", "configmap", "a", "-p", `{"data":{"value":"edited"}}`)
		p.expectChanges(edited)
		p.converge()
		p.expectField("configmap a", "ours", "data", "value")
		p.kubectl("delete", "configmap", "a")
		p.expectChanges(deleted)
		p.apply()
		p.expectField("configmap a", "ours", "data", "value")
	})
}

func TestSecretsInYAMLStayOutOfStateAndPlans(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			onEither(t, func(p *project) {
				p.setenv("TF_VAR_token", "from-a-variable")
				for _, password := range []string{"first-password", "second-password"} {
					p.write("set.yaml",
						documents(strings.Replace(secretYAML(password), "stringData: {",
							`stringData: {url: "db://${token}@host", `, 1), configMap("a", "1")))
					p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s, vars: {token: {variable: token, sensitive: true}}}",
						engine)
					p.converge()
					got := p.secretValues("login")
					if got["password"] != password || got["pin"] != "742918365" || got["url"] != "db://from-a-variable@host" {
						p.Errorf("the Secret holds %v", got)
					}
					p.expectUnseen("first-password", "second-password", "742918365", "from-a-variable")
				}
			})
		})
	}
}

func TestEngineKubectlSeesDriftInsideASchema(t *testing.T) {
	p := newKubectlProject(t, "terraform")
	p.write("set.yaml", strings.ReplaceAll(kettleDefinition, "{type: object,", "{type: object, description: ours,"))
	p.synth("manifests:\n  set: {sources: [set.yaml]}")
	p.converge()
	p.kubectl("patch", "crd", "kettles.example.com", "--type=json",
		`-p=[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/description","value":"theirs"}]`)
	p.expectChanges("update kubectl_manifest")
}

func TestObjectsMoveBetweenTheStacksOfASplitSet(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		p.write("fluxstack.yaml", fmt.Sprintf(`defaults:
  cluster: {kubeconfig: %q, context: lab, engine: %q}
stacks:
  first: {manifests: {set: {sources: [first.yaml]}}}
  second: {manifests: {set: {sources: [second.yaml]}}, dependsOn: [first]}
`, p.cluster.Kubeconfig, p.engine))
		deploy := func(first, second string) {
			p.write("first.yaml", first)
			p.write("second.yaml", second)
			p.fluxstack("synth")
			for _, stack := range []string{"first", "second"} {
				p.use(stack)
				p.converge()
			}
		}
		a, b, c := configMap("a", "1"), configMap("b", "1"), configMap("c", "1")
		deploy(a, documents(b, c))
		expectSame := p.watch("configmap a", "configmap b")
		deploy(b, a)
		expectSame()
		p.expectGone("configmap c")
	})
}
