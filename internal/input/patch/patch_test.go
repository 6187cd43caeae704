package patch

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/source"
)

const (
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {a: b}}, spec: {replicas: 1,
		template: {spec: {tolerations: [{key: a}], containers: [
			{name: web, image: web, args: [a, b], env: [{name: A, value: "1"}], resources: {limits: {cpu: "1"}},
				ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]},
			{name: proxy, image: proxy}]}}}}`
	kettle = `{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a, namespace: b},
		spec: {lid: null, size: {litres: 1}, containers: [{name: a, hot: true}, {name: b}]}}`
)

// data puts a value that only Terraform knows in place of VALUE.
func data(t *testing.T, text string) any {
	text = strings.ReplaceAll(text, "VALUE", expr.Value("var.a"))
	return enginetest.Parse(t, "{data: "+text+"}", problem.Position{}).Body["data"]
}

func object(t *testing.T, text string) kube.Map { return data(t, text).(map[string]any) }

func containers(list string) string { return "{spec: {template: {spec: {containers: " + list + "}}}}" }

func run(body kube.Map, patch any) (kube.Map, error) {
	steps, faults := Parse(patch)
	if faults != nil {
		return nil, fmt.Errorf("%v: %s", faults[0].Path, faults[0].Message)
	}
	for _, step := range steps {
		patched, fault := step.Apply(body)
		if fault != nil {
			return nil, fmt.Errorf("%v: %s", fault.Path, fault.Message)
		}
		body = patched
	}
	return body, nil
}

func patched(t *testing.T, body kube.Map, patch any) kube.Map {
	t.Helper()
	before := fmt.Sprint(body, patch)
	after, err := run(body, patch)
	testkit.OK(t, err)
	testkit.Equal(t, fmt.Sprint(body, patch), before)
	return after
}

func TestValuesKeepTheirTypesAndTextThroughEitherKindOfPatch(t *testing.T) {
	random := testkit.Random()
	values := []any{
		int64(9007199254740993), int64(0), 1.5, 1e30, true, "1", "1.10", "yes", "null", "~", "", "0x10", "2026-01-02",
		expr.Ref("var.a"), expr.Value("var.b"), enginetest.Token, expr.Literal(enginetest.Token),
	}
	for range 30 {
		values = append(values, testkit.Awkward(random))
	}
	for _, value := range values {
		key := "k" + testkit.Awkward(random)
		for _, old := range []any{"text", int64(1), nil} {
			body := object(t, kettle).With(old, "spec", key).With(value, "spec", "kept").With([]any{value}, "spec", "list")
			want := body.With(value, "spec", key)
			testkit.Equal(t, patched(t, body, map[string]any{"spec": map[string]any{key: value}}), want)
			operation := map[string]any{"op": "add", "path": "/spec/" + strings.ReplaceAll(key, "~", "~0"), "value": value}
			if !expr.Deferred(key) {
				testkit.Equal(t, patched(t, body, []any{operation}), want)
			}
		}
	}
}

// kubectl kustomize sets such a label to "null", and ignores such a directive.
func TestNullRemovesALabelAndAWholeObjectCanBeReplaced(t *testing.T) {
	after := patched(t, object(t, deployment), data(t, "{metadata: {labels: {a: null, c: d}}}"))
	testkit.Equal(t, after.Map("metadata", "labels"), kube.Map{"c": "d"})
	testkit.Equal(t, patched(t, object(t, kettle), data(t, "{$patch: replace, spec: {a: b}}")),
		object(t, kettle).With(data(t, "{a: b}"), "spec"))
}

func TestWhatAPatchDoesNotNameStaysAsItWas(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, spec: {imagePullSecrets: [{}, {name: a}], volumes: [VALUE], containers: [
		{name: a, image: %s, env: [{name: A, value: a}, {name: A, value: b}]}, {name: b, env: [VALUE], ports: null}]}}`
	after := patched(t, object(t, fmt.Sprintf(pod, "old")), data(t, "{spec: {containers: [{name: a, image: new}]}}"))
	testkit.Equal(t, after, object(t, fmt.Sprintf(pod, "new")))
}

func TestAPortWithNoProtocolIsTCP(t *testing.T) {
	for _, c := range [][3]string{
		{"{port: 80, protocol: TCP}", "{port: 80, name: a}", "{port: 80, protocol: TCP, name: a}"},
		{"{port: 80}", "{port: 80, protocol: TCP, name: a}", "{port: 80, protocol: TCP, name: a}"},
		{"{port: 80}", "{port: 80, name: a}", "{port: 80, name: a}"},
		{"{port: 80, protocol: TCP}, {port: 1}", "{port: 80, $patch: delete}", "{port: 1}"},
		{"{port: 53, protocol: UDP}, {port: 53}", "{port: 53, name: a}", "{port: 53, protocol: UDP}, {port: 53, name: a}"},
		{"{port: 53, protocol: UDP}, {port: 53}", "{port: 80}", "{port: 80}, {port: 53, protocol: UDP}, {port: 53}"},
	} {
		service := func(ports string) kube.Map {
			return object(t, "{apiVersion: v1, kind: Service, spec: {ports: ["+ports+"]}}")
		}
		testkit.Equal(t, patched(t, service(c[0]), map[string]any(service(c[1]))), service(c[2]))
	}
}

func TestAValueFromTerraformReplacesAMapOrAList(t *testing.T) {
	after := patched(t, object(t, deployment), data(t, containers("[{name: web, resources: VALUE, env: VALUE}]")))
	web := after.Maps("spec", "template", "spec", "containers")[0]
	testkit.Equal(t, []any{web["resources"], web["env"], web["image"]}, []any{data(t, "VALUE"), data(t, "VALUE"), "web"})
}

func TestAPatchThatCannotBeMeantIsRefusedAtItsPlace(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}"
	for _, c := range [][3]string{
		{kettle, "{}", "must be a map of fields to merge"},
		{kettle, "5", "must be a map of fields to merge"},
		{kettle, "{metadata: {name: c}}", "[metadata name]: a strategic merge patch cannot change metadata.name"},
		{kettle, "{kind: Pot}", "cannot change kind"},
		{kettle, "{spec: {containers: [{name: a, $patch: delete}]}}", "$patch has no effect at spec.containers[0]"},
		{deployment, "{spec: {$retainKeys: [replicas]}}", "[spec $retainKeys]: $retainKeys has no effect at spec"},
		{kettle, "{spec: {$patch: remove}}", "unknown patch strategy 'remove'"},
		{deployment, containers("[{name: web, env: {A: b}}]"), "containers[0].env must be a list, not a map"},
		{deployment, containers("[{image: other}]"), "containers[0] needs name, by which the list is merged"},
		{deployment, containers("[{name: web, ports: [80]}]"), "ports[0] needs containerPort"},
		{deployment, containers("[{name: web, $patch: replace}]"), "containers[0] cannot be replaced by $patch"},
		{"{apiVersion: v1, kind: Pod, spec: {volumes: [VALUE]}}", "{spec: {volumes: [{name: a}]}}", "an item with no name"},
		{kettle, "[{op: test, path: /spec/containers, value: [null, null]}]", "the test of /spec/containers fails"},
		{kettle, "[{op: copy, from: /spec/a, path: /spec/c}]", "cannot copy /spec/a: there is no spec.a"},
		{"{kind: Kettle, spec: VALUE}", "{spec: {a: b}}", "spec is known only to Terraform"},
		{secret, "{stringData: [hunter2]}", "[stringData]: stringData must be a map, not a list"},
		{secret, "[{op: test, path: /stringData/a, value: other}]", "[0]: the test of /stringData/a fails"},
		{kettle, "[{op: ad}]", "[0 op]: each item of a JSON patch needs op, one of add, copy, move, remove, replace, test; did"},
		{kettle, "[{spec: {}}]", "needs op"},
		{kettle, "[{op: add, path: /a}]", "add needs value"},
		{kettle, "[{op: remove, path: spec.lid}]", "[0 path]: path must start with /"},
		{kettle, "[{op: remove, path: /VALUE}]", "path must be known at synthesis"},
		{kettle, "[{op: remove, path: /spec/lid}, {op: remove, path: /spec/lid}]", "[1]: cannot remove /spec/lid: there is no"},
		{kettle, "[{op: add, path: /spec/sise/a, value: 1}]", "there is no spec.sise; did you mean size?"},
		{kettle, "[{op: add, path: /spec/lid/a, value: 1}]", "cannot add /spec/lid/a"},
		{kettle, "[{op: move, from: /spec/a/b, path: /spec/c}]", "cannot move /spec/a/b: there is no spec.a"},
		{kettle, "[{op: replace, path: /spec/containers/2, value: 1}]", "there is no spec.containers[2]"},
	} {
		_, err := run(object(t, c[0]), data(t, c[1]))
		testkit.Refused(t, err, c[2])
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v shows a Secret's value", err)
		}
	}
}

func TestAFieldIsTracedToThePatchOrToItsEarlierPlace(t *testing.T) {
	const list = "spec.template.spec.containers."
	merge := containers("[{name: new, image: new}, {name: proxy, image: other}]")
	insert := "[{op: add, path: /spec/template/spec/containers/0, value: {name: new, image: new}}]"
	for _, c := range [][3]string{
		{merge, list + "0.image", "patch " + list + "0.image"},
		{merge, list + "0.missing", "patch " + list + "0"},
		{merge, list + "1.image", "patch " + list + "1.image"},
		{merge, list + "2.env.0.value", "source " + list + "0.env.0.value"},
		{merge, "spec.missing", "source spec"},
		{"{spec: {replicas: null}}", "spec.replicas", "patch spec.replicas"},
		{insert, list + "0.image", "patch 0.value.image"},
		{insert, list + "2.image", "source " + list + "1.image"},
	} {
		steps, _ := Parse(data(t, c[0]))
		before, path := object(t, deployment), strings.Split(c[1], ".")
		after := patched(t, before, data(t, c[0]))
		got := "patch " + strings.Join(steps[0].Origin(after, path), ".")
		if earlier, unchanged := Earlier(before, after, path); unchanged {
			got = "source " + strings.Join(earlier, ".")
		}
		testkit.Equal(t, got, c[2])
	}
}

func TestAKustomizationsOwnSchemaDoesNotReachLaterPatches(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"kustomization.yaml": "{resources: [a.yaml], openapi: {path: schema.json}}",
		"a.yaml":             enginetest.Kettle, "schema.json": `{"definitions": {}}`,
	})
	openapi.ResetOpenAPI()
	_, err := (&source.Finder{Dir: dir}).Disk(".")
	testkit.OK(t, err)
	after := patched(t, object(t, deployment), data(t, containers("[{name: new}]")))
	testkit.Equal(t, len(after.Maps("spec", "template", "spec", "containers")), 3)
}

func TestAFaultThatKustomizeFindsQuotesNoValue(t *testing.T) {
	pod := object(t, "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, ports: [{containerPort: 1, name: hunter2}]}]}}")
	_, err := run(pod, data(t, "{spec: {containers: [{name: a, ports: [{containerPort: 1, name: {a: hunter2}}]}]}}"))
	testkit.Refused(t, err, "wrong node kind")
	testkit.Equal(t, strings.Contains(err.Error(), "hunter2"), false)
}
