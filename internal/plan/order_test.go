package plan

import (
	"fmt"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func dependsOn(assembled *Assembly, address string) []string {
	return viewOf(assembled).waitsFor[address]
}

func TestTheCleanupWaitsForAllThatCouldReplaceWhatItDeletes(t *testing.T) {
	stack := emptyStack()
	stack.Units[0].External = []string{enginetest.Token}
	addRelease(stack, "shop", "default")
	addSet(t, stack, "native", "", configMap)
	addSet(t, stack, "registry", apply.Kubectl, deployment)
	assembled := assemble(t, stack)
	web := stepOf(t, assembled, "Deployment default/web").Address()
	testkit.Equal(t, dependsOn(assembled, "fluxstack_cleanup.main"),
		[]string{"fluxstack_after_release.shop", "fluxstack_objects.main", web, web + "_wait"})
	testkit.Equal(t, dependsOn(assembled, "fluxstack_inventory.main"), stack.Units[0].External)
}

func TestAnObjectWaitsUntilWhatItDependsOnIsReady(t *testing.T) {
	stack := emptyStack()
	addSet(t, stack, "set", apply.Kubectl, deployment, dependingOn("a", "apps/namespaces/default/Deployment/web"))
	testkit.Equal(t, waits(t, assemble(t, stack), "ConfigMap default/a", "readiness of Deployment default/web"), true)
}

func TestWhatWaitsForAReleaseWaitsForTheCheckAfterIt(t *testing.T) {
	stack := emptyStack()
	release := addRelease(stack, "shop", "default")
	release.Release.Serves = func(kind kube.GroupKind) bool { return kind.Kind == "Kettle" }
	release.Wanted = true
	addSet(t, stack, "set", "", kettle)
	assembled := assemble(t, stack)
	group := stepOf(t, assembled, "Kettle a").Resource
	testkit.Equal(t, group.Block.Common().DependsOn, []string{"fluxstack_after_release.shop"})
	testkit.Contains(t, written(t, assembled), "fluxstack_after_release.shop.status", `"`+group.Name+`":["helm_release.shop"]`)
	testkit.Equal(t, assembled.Gates()["shop"], any([]string{expr.Ref("fluxstack_after_release.shop.release")}))
}

func TestAReleaseComesAfterItsNamespaceAndTheSecretsInIt(t *testing.T) {
	for name, first := range map[apply.Engine]string{apply.Native: "Namespace apps",
		apply.Kubectl: "helm_release.main_namespace_apps"} {
		stack := emptyStack()
		stack.Units[0].Cluster.Engine = name
		addRelease(stack, "shop", "apps")
		addWritten(stack, &tf.Secret{})
		assembled := assemble(t, stack)
		testkit.Contains(t, fmt.Sprint(stepOf(t, assembled, "Helm release apps/shop").WaitsFor), first, "Secret apps/key")
		testkit.Contains(t, fmt.Sprint(stepOf(t, assembled, "Secret apps/key").WaitsFor), first)
		if name == apply.Native {
			testkit.Equal(t, objectsOf(t, assembled)["apps"].IfMissing, true)
		}
	}
}

func TestAReleaseDoesNotWaitForASecretWhoseTokenMayComeFromIt(t *testing.T) {
	stack := emptyStack()
	addRelease(stack, "shop", "default")
	o := &addSet(t, stack, "set", apply.Kubectl, secret).Objects[0]
	o.Body = o.Body.With(enginetest.Token, "stringData", "a")
	testkit.Equal(t, waits(t, assemble(t, stack), "Helm release default/shop", "Secret default/a"), false)
}

func TestAnObjectWithATokenIsNotGroupedWithOneThatHasNone(t *testing.T) {
	stack := emptyStack()
	o := &addSet(t, stack, "set", "", configMap, deployment).Objects[0]
	o.Body = o.Body.With(enginetest.Token, "data", "a")
	assembled := assemble(t, stack)
	testkit.Contains(t, stepOf(t, assembled, "ConfigMap default/a").Address(), "fluxstack_objects.main_after_")
	testkit.Equal(t, stepOf(t, assembled, "Deployment default/web").Address(), "fluxstack_objects.main")
}

func TestTheRecordComesAfterItsNamespaceOnAnotherEngine(t *testing.T) {
	stack := emptyStack()
	stack.Units[0].Cluster.RecordNamespace = "apps"
	addSet(t, stack, "secrets", apply.Kubectl, secret)
	addSet(t, stack, "base", "", namespace)
	assembled := assemble(t, stack)
	record := stepOf(t, assembled, "Secret default/a").WaitsFor[0]
	testkit.Equal(t, waits(t, assembled, record.String(), "Namespace apps"), true)
}

func TestBundlesMayEachNeedSomethingOfTheOtherInOnePhase(t *testing.T) {
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}"
	stack := emptyStack()
	for name, other := range map[string]string{"one": "two", "two": "one"} {
		u := addSet(t, stack, name, apply.Helm, fmt.Sprintf(account, name), fmt.Sprintf(account, name+"-user"))
		u.Objects[1].Needs = []kube.ID{kube.ServiceAccount.Named(kube.DefaultNamespace, other)}
	}
	testkit.Equal(t, len(assemble(t, stack).Objects()), 4)
}

func TestAnObjectsPromptFollowsTheSecretThatItNeeds(t *testing.T) {
	stack := emptyStack()
	o := &addSet(t, stack, "set", "", deployment, secret).Objects[0]
	o.Prompt, o.Needs = "example.com/now", []kube.ID{kube.Secret.Named(kube.DefaultNamespace, "a")}
	assembled := assemble(t, stack)
	testkit.Equal(t, objectsOf(t, assembled)["web"].Follows, []string{"Secret default/a"})
	testkit.Equal(t, assembled.Document.Files[tfdoc.SecretsCheckFile].Secret, true)
}

func TestWaitingForAConstructIsWaitingForThoseInsideIt(t *testing.T) {
	stack := emptyStack()
	outer := addUnit(stack, "outer")
	outer.Members = []*Unit{addSet(t, stack, "inner", apply.Kubectl, configMap)}
	addSet(t, stack, "late", apply.Kubectl, deployment).WaitsFor = []*Unit{outer}
	assembled := assemble(t, stack)
	late, inner := stepOf(t, assembled, "Deployment default/web"), stepOf(t, assembled, "ConfigMap default/a")
	testkit.Equal(t, viewOf(assembled).reaches(late.Address(), inner.Address()), true)
}
