package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// addressesOf lists the resources that apply an object by itself, or wait for it.
func addressesOf(assembled *Assembly) (addresses []string) {
	for _, step := range assembled.Steps {
		if !step.grouped && (step.Objects != nil || step.Awaits != nil) {
			addresses = append(addresses, step.Address())
		}
	}
	return addresses
}

func TestEachEngineLetsGoOfTheAddressesThatAnotherGaveAnObject(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{name: a}]}}"
	for _, c := range []struct {
		manifest string
		keep     bool
	}{{configMap, false}, {configMap, true}, {secret, false}, {pod, false}, {namespace, false}, {deployment, false}} {
		on := map[apply.Engine]*Assembly{}
		for _, name := range allEngines {
			stack := emptyStack()
			stack.Units[0].Cluster.Keep = map[string]bool{tf.Kubectl: true, tf.Kubernetes: true, tf.Helm: true}
			o := &addSet(t, stack, "set", name, c.manifest).Objects[0]
			o.Keep = c.keep
			on[name] = assemble(t, stack)
		}
		for _, address := range append(addressesOf(on[apply.Kubectl]), addressesOf(on[apply.Kubernetes])...) {
			for name, assembled := range on {
				isUsed := slices.Contains(addressesOf(assembled), address)
				if slices.Contains(assembled.Document.Forgets, address) == isUsed {
					t.Errorf("on %s, %s is both used and forgotten, or neither", name, address)
				}
			}
		}
	}
}

func TestEngineNativeLetsGoOnlyThroughProvidersThatAreDeclared(t *testing.T) {
	stack := emptyStack()
	o := &addSet(t, stack, "set", "", configMap).Objects[0]
	o.Wait.Conditions = []apply.Condition{{Type: "Ready", Status: "True"}}
	testkit.Equal(t, assemble(t, stack).Document.Forgets, nil)
	stack.Units[0].Cluster.Keep[tf.Kubectl] = true
	address := "kubectl_manifest." + o.Label("main")
	testkit.Equal(t, assemble(t, stack).Document.Forgets, []string{address, address + "_wait"})
}

func TestAnObjectWhoseCRDComesOrGoesIsNotDeleted(t *testing.T) {
	const placed = "{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a, namespace: apps}}"
	with := func(manifests ...string) *Assembly {
		stack := emptyStack()
		addSet(t, stack, "set", apply.Kubectl, manifests...)
		return assemble(t, stack)
	}
	unknown, known := with(placed), with(placed, strings.Replace(definition, "Namespaced", "Cluster", 1))
	former, scoped := stepOf(t, unknown, "Kettle apps/a").Address(), stepOf(t, known, "Kettle a").Address()
	testkit.Equal(t, slices.Contains(known.Document.Forgets, former), true)
	testkit.Equal(t, slices.Contains(unknown.Document.Forgets, scoped), true)
	// Here that address is another object's.
	testkit.Equal(t, slices.Contains(with(placed, kettle).Document.Forgets, scoped), false)
}

func TestAHandWrittenResourceHasItsProviderWhileItIsLetGo(t *testing.T) {
	stack := emptyStack()
	addUnit(stack, "one").TakesOver = []string{"helm_release.shop"}
	stack.InState = map[string]problem.Problem{tf.Helm: {}}
	testkit.Equal(t, assemble(t, stack).Document.Providers[1], tf.Provider{Config: tf.HelmProvider{}})
}

func TestLinkedStacksMayShareOnlyWhatNeitherWouldDelete(t *testing.T) {
	stack, other := twoStacks()
	Link(stack, other)
	addSet(t, stack, "ours", "", namespace)
	addSet(t, other, "theirs", "", namespace, configMap)
	assemble(t, stack)
	addSet(t, stack, "more", "", configMap)
	refused(t, stack, "more.yaml:1: ConfigMap default/a: is also in the stack other, at theirs.yaml:2")
}

func TestWhatAnotherStackDeclaresInTheSameClusterIsLetGo(t *testing.T) {
	for _, c := range []struct {
		ours, theirs   string
		linked, isSame bool
	}{
		{"prod", "prod", false, true}, {"prod", "test", true, false},
		// Only a link says that these mean one cluster in both stacks.
		{"", "", false, false}, {"", "", true, true}, {enginetest.Token, enginetest.Token, false, false},
	} {
		stack, other := twoStacks()
		if c.linked {
			Link(stack, other)
		}
		stack.Units[0].Cluster.Connection.Context, other.Units[0].Cluster.Connection.Context = c.ours, c.theirs
		stack.Units[0].Cluster.Keep[tf.Kubectl] = true
		id := addSet(t, other, "theirs", "", configMap).Objects[0].ID
		addRelease(other, "shop", "apps")
		assembled := assemble(t, stack)
		forgets, text := assembled.Document.Forgets, written(t, assembled)
		testkit.Equal(t, strings.Contains(text, wire.FullKey(id.Named(kube.DefaultNamespace, "a"))), c.isSame)
		testkit.Equal(t, slices.Contains(forgets, "helm_release."+wire.ReleaseID("apps/shop").Label("main")), c.isSame)
		testkit.Equal(t, strings.Contains(text, `"helm":[`), c.isSame)
		testkit.Equal(t, slices.Contains(forgets, "kubectl_manifest."+id.Label("main")), c.isSame && c.linked)
	}
}

func TestAReleaseThatBothStacksDeclareIsNotLetGo(t *testing.T) {
	stack, other := twoStacks()
	addRelease(stack, "shop", "apps").Release.Resource.Name = wire.ReleaseID("apps/shop").Label("main")
	addRelease(other, "shop", "apps")
	testkit.Equal(t, assemble(t, stack).Document.Forgets, nil)
}

func TestAGeneratedKeyMovesWithItsRenamedCluster(t *testing.T) {
	stack := emptyStack()
	key := addWritten(stack, &tf.Secret{}).Objects[0]
	addCluster(stack, "old")
	want := []tfdoc.Move{{From: "kubernetes_secret_v1." + key.Label("old"), To: key.Resource.Address()}}
	testkit.Equal(t, assemble(t, stack).Document.Moves, want)
	// Terraform refuses two moves to one address.
	addCluster(stack, "older")
	testkit.Equal(t, assemble(t, stack).Document.Moves, want)
}

func TestTheHelmProviderStaysToUninstallTheLastBundle(t *testing.T) {
	stack := emptyStack()
	stack.Units[0].Cluster.Keep[apply.KeepBundles] = true
	stack.InState = map[string]problem.Problem{"helm.main": {Message: "state still has a bundle"}}
	assemble(t, stack)
}

func TestStacksThatMayReachDifferentClustersDoNotSpareEachOthersObjects(t *testing.T) {
	token := tf.Connection{Context: "prod", Kubeconfig: enginetest.Token}
	for _, pair := range [][2]tf.Connection{
		{{Host: "https://a.example.com"}, {Host: "https://b.example.com"}},
		{{Context: "prod", Kubeconfig: "a"}, {Context: "prod", Kubeconfig: "b"}},
		{{Context: "prod", Kubeconfigs: "a"}, {Context: "prod", Kubeconfigs: "b"}},
		{token, token},
	} {
		stack, other := twoStacks()
		stack.Units[0].Cluster.Connection, other.Units[0].Cluster.Connection = pair[0], pair[1]
		addRelease(other, "shop", "apps")
		testkit.Equal(t, assemble(t, stack).Document.Forgets, nil)
	}
}
