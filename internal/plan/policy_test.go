package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func setting(value any, path ...string) Policy {
	return func(o kube.Object) (kube.Map, error) { return o.Body.With(value, path...), nil }
}

var labelling = setting("platform", "metadata", "labels", "team")

func TestPoliciesSeeEachObjectOnceAndInOrderOnEveryEngine(t *testing.T) {
	for _, name := range allEngines {
		stack, other := twoStacks()
		var seen []string
		addSet(t, stack, "set", name, configMap, secret).Policies = []Policy{labelling, func(o kube.Object) (kube.Map, error) {
			seen = append(seen, o.String()+" "+o.Body.String("metadata", "labels", "team"))
			return nil, nil
		}}
		assembled := assemble(t, stack)
		assemble(t, other)
		testkit.Equal(t, seen, []string{"ConfigMap default/a platform", "Secret default/a platform"})
		testkit.Equal(t, strings.Count(written(t, assembled), "platform"), 2)
	}
}

func TestWhatAPolicyAddsIsOrdered(t *testing.T) {
	stack := emptyStack()
	addSet(t, stack, "account", "", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}")
	pod := addSet(t, stack, "pod", "", "{apiVersion: v1, kind: Pod, metadata: {name: web}}")
	pod.Policies = []Policy{setting("robot", "spec", "serviceAccountName")}
	testkit.Equal(t, objectsOf(t, assemble(t, stack))["web"].After, []string{"ServiceAccount default/robot"})
}

func TestAPolicyNeverSeesASecretsValuesAndTheyStay(t *testing.T) {
	stack := emptyStack()
	var seen kube.Map
	addSet(t, stack, "set", "", secret).Policies = []Policy{labelling, func(o kube.Object) (kube.Map, error) {
		seen = o.Body
		return o.Body, nil
	}}
	body := assemble(t, stack).Objects()[0].Body
	testkit.Equal(t, slices.Sorted(maps.Keys(seen)), []string{"apiVersion", "kind", "metadata"})
	testkit.Equal(t, body.String("stringData", "a")+body.String("data", "b"), "hunter2YmFzZTY0")
}

func TestWhatNoPolicyMayDoIsRefusedAtTheObject(t *testing.T) {
	const identity, defines = "may not change its apiVersion, kind, name or namespace", "that it defines"
	for _, c := range []struct {
		manifest string
		policy   Policy
		message  string
	}{
		{kettle, setting("example.com/v2", "apiVersion"), identity},
		{kettle, setting("Pot", "kind"), identity},
		{configMap, setting("b", "metadata", "name"), identity},
		{configMap, setting("apps", "metadata", "namespace"), identity},
		{definition, setting("Cluster", "spec", "scope"), defines},
		{definition, setting("example.org", "spec", "group"), defines},
		{definition, setting("Pot", "spec", "names", "kind"), defines},
		{secret, setting("YQ==", "data", "c"), "may not give a Secret values"},
		{secret, setting("a", "stringData", "c"), "may not give a Secret values"},
		{secret, setting("kubernetes.io/tls", "type"), "needs the key tls.crt"},
		{kettle, setting([]any{3}, "spec", "cups"), "a value of type int;"},
		{configMap, setting("a", "dta"), "as policies leave it, unknown field dta"},
		{configMap, setting("a b", "metadata", "labels", "team"), `metadata.labels: "a b" is not a valid value`},
	} {
		stack := emptyStack()
		u := addSet(t, stack, "set", "", c.manifest)
		u.Policies = []Policy{c.policy}
		refused(t, stack, "set.yaml:1: "+u.Objects[0].Kind, c.message)
	}
}

func TestAFaultThatAnObjectCameWithIsNotThePolicys(t *testing.T) {
	stack := emptyStack()
	addSet(t, stack, "set", "",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, newer: true}").Policies = []Policy{labelling}
	testkit.Contains(t, written(t, assemble(t, stack)), "platform")
}

func TestEveryViolationIsReportedWhereTheUserCanMendIt(t *testing.T) {
	stack := emptyStack()
	addSet(t, stack, "set", "", configMap)
	key := addWritten(stack, &tf.Secret{})
	key.Caller = problem.Position{File: "main.go", Line: 30}
	release := addRelease(stack, "shop", "apps")
	release.Origin, release.Caller = problem.Position{File: "fluxstack.yaml", Line: 9}, key.Caller
	for _, u := range stack.Units[1:] {
		u.Policies = []Policy{
			func(kube.Object) (kube.Map, error) { return nil, errors.New("no owner") },
			func(kube.Object) (kube.Map, error) { return nil, problem.List{{Field: "spec", Message: "no team"}} },
		}
	}
	var want problem.List
	for _, p := range []problem.Problem{
		{Position: problem.Position{File: "set.yaml", Line: 1}, Message: "ConfigMap default/a"},
		{Position: key.Caller, Construct: "key", Message: "Secret apps/key"},
		{Position: release.Origin, Message: "Namespace apps"},
	} {
		first, second := p, p
		first.Message += ": no owner"
		second.Field, second.Message = "spec", p.Message+": no team"
		want = append(want, first, second)
	}
	_, err := stack.Assemble()
	testkit.Equal(t, err, error(want))
}

func TestAReleasesPoliciesReachTheNamespaceThatIsAddedForIt(t *testing.T) {
	stack := emptyStack()
	addWritten(stack, &tf.Secret{})
	release := addRelease(stack, "shop", "apps")
	release.Policies, release.Caller = []Policy{labelling}, problem.Position{File: "main.go", Line: 30}
	assembled := assemble(t, stack)
	testkit.Contains(t, string(objectsOf(t, assembled)["apps"].Template), `"team":"platform"`)
	testkit.Equal(t, strings.Contains(written(t, assembled), "main.go"), false)
}

func TestPoliciesChangeTheMetadataOfWhatAConstructsOwnResourceWrites(t *testing.T) {
	for _, block := range []tf.Labelled{&tf.Secret{}, &tf.RancherSecret{}, &tf.RancherSecretV2{}} {
		declared, _ := block.ObjectMetadata()
		*declared = map[string]string{"app": "web"}
		stack := emptyStack()
		u := addWritten(stack, block)
		testkit.Equal(t, assemble(t, stack).Objects()[0].Body,
			kube.Map{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{
				"name": "key", "namespace": "apps", "labels": map[string]any{"app": "web"},
			}})

		u.Policies = []Policy{labelling, setting("yes", "metadata", "annotations", "seen")}
		labels, annotations := assemble(t, stack).Document.Resources[0].Block.(tf.Labelled).ObjectMetadata()
		testkit.Equal(t, *labels, map[string]string{"app": "web", "team": "platform"})
		testkit.Equal(t, *annotations, map[string]string{"seen": "yes"})
		testkit.Equal(t, *declared, map[string]string{"app": "web"})

		u.Policies = []Policy{setting(true, "immutable")}
		refused(t, stack, "key: Secret apps/key: a policy may change only its labels and annotations, since "+block.Type())
	}
	stack := emptyStack()
	addWritten(stack, &tf.Trigger{}).Policies = []Policy{labelling}
	refused(t, stack, "a policy may not change it, since terraform_data.")
}
