//go:build cluster

package patch

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestPatchesGiveWhatKubectlKustomizeGives(t *testing.T) {
	labtest.Require(t, "kubectl")
	const service = "{apiVersion: v1, kind: Service, metadata: {name: a, finalizers: [a/a]}, spec: {ports: [{port: 80}]}}"
	cases := [][2]string{
		{deployment, "{spec: {replicas: 3, paused: true}, metadata: {labels: {c: '1'}, annotations: {d: e}}}"},
		{deployment, "{$patch: delete}"},
		{deployment, "{spec: {template: {$patch: replace, spec: {hostPID: true}}}}"},
		{deployment, "{spec: {template: {spec: {tolerations: [{key: b}], volumes: [{name: a, emptyDir: {}}]}}}}"},
		{deployment, "{spec: {strategy: {type: Recreate, rollingUpdate: null}}}"},
		{deployment, containers("[{name: proxy, image: other}, {name: new, image: new}]")},
		{deployment, containers("[{name: proxy, $patch: delete}]")},
		{deployment, containers("[{$patch: replace}, {name: only}]")},
		{deployment, containers("[{name: web, args: [c], env: [{name: B, value: 'no'}, {name: A, value: null}]}]")},
		{deployment, containers("[{name: web, resources: {$patch: delete}, env: null, args: []}]")},
		{deployment, containers("[{name: web, ports: [{containerPort: 53, protocol: UDP, name: dns}]}]")},
		{service, "{metadata: {finalizers: [b/b]}, spec: {ports: [{port: 80, nodePort: 30080}, {port: 443}]}}"},
		{kettle, "{spec: {containers: [{name: b, hot: false}], size: {cups: 2.5}}}"},
		{kettle, "{spec: {$patch: replace, size: 2}}"},
		{kettle, "{spec: {size: null, lid: {open: true}}}"},
		{kettle, "[{op: add, path: /spec/containers/-, value: {name: c}}, {op: remove, path: /spec/containers/0}]"},
		{kettle, "[{op: test, path: /spec/size/litres, value: 1}, {op: replace, path: /spec/size, value: null}]"},
		{kettle, "[{op: copy, from: /spec/size, path: /spec/a~1b}, {op: move, from: /spec/size, path: /spec/c}]"},
	}
	random := testkit.Random()
	for range 60 {
		cases = append(cases, [2]string{deployment, containers(randomContainers(random))})
	}
	var objects, patches, want []any
	for i, c := range cases {
		name := fmt.Sprintf("case-%02d", i)
		body, patch := object(t, c[0]).With(name, "metadata", "name"), data(t, c[1])
		if after := patched(t, body, patch); after != nil {
			want = append(want, map[string]any(after))
		}
		if fields, isMap := patch.(map[string]any); isMap {
			headed := kube.Map(fields).With(body["apiVersion"], "apiVersion").With(body["kind"], "kind")
			patch = map[string]any(headed.With(name, "metadata", "name"))
		}
		objects = append(objects, map[string]any(body))
		patches = append(patches, map[string]any{"target": map[string]any{"name": name}, "patch": expr.JSON(patch)})
	}
	got := kustomize(t, objects, patches)
	testkit.Equal(t, len(got), len(want))
	for i := range min(len(got), len(want)) {
		testkit.Equal(t, expr.JSON(got[i].Data), expr.JSON(want[i]))
	}
}

func randomContainers(random *rand.Rand) string {
	some := func(choices ...string) []string {
		random.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
		return choices[:1+random.IntN(len(choices))]
	}
	var items []string
	for _, name := range some("web", "proxy", "new") {
		env := some("{name: A, value: b}", "{name: B, value: c}", "{name: C}")
		fields := some("image: other", "args: [c]", "resources: {limits: {memory: 1Gi}}", "env: ["+strings.Join(env, ", ")+"]",
			"ports: [{containerPort: 53, protocol: UDP, name: dns}, {containerPort: 80, protocol: TCP}]")
		if random.IntN(5) == 0 {
			fields = []string{"$patch: delete"}
		}
		items = append(items, "{name: "+name+", "+strings.Join(fields, ", ")+"}")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func kustomize(t *testing.T, objects, patches []any) []yamldoc.Document {
	dir := testkit.Dir(t, map[string]string{
		"objects.json": expr.JSON(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects}),
		"kustomization.yaml": expr.JSON(map[string]any{
			"resources": []any{"objects.json"}, "patches": patches, "sortOptions": map[string]any{"order": "fifo"},
		}),
	})
	kubectl, err := tools.Path("kubectl")
	testkit.OK(t, err)
	output, err := exec.CommandContext(t.Context(), kubectl, "kustomize", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	documents, err := yamldoc.Parse("kubectl", string(output), yamldoc.Options{})
	testkit.OK(t, err)
	return documents
}
