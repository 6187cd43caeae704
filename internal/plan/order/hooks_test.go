package order_test

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
	"github.com/fluxstack/fluxstack/internal/plan/order"
)

// sequenced takes lines for parse, each after a step and a space, or after "- " outside the chart. Step 2 is the main
// one. It returns whether one object ends up waiting for another, by their names.
func sequenced(t *testing.T, lines ...string) (waits func(name, first string) bool, awaited []string) {
	t.Helper()
	var hooks []*apply.Hook
	for i, line := range lines {
		var place *apply.Hook
		if step, err := strconv.Atoi(line[:1]); err == nil {
			place = &apply.Hook{Chart: "app", Step: step, IsHook: step != 2}
		}
		hooks, lines[i] = append(hooks, place), line[2:]
	}
	objects := parse(t, lines)
	found, err := order.Infer(objects, hooks...)
	testkit.OK(t, err)
	solution := solve(t, len(objects), found.Edges)
	reached := map[string]map[string]bool{}
	for _, i := range solution.Order {
		name := objects[i].Name
		reached[name] = map[string]bool{}
		for _, first := range solution.WaitsFor[i] {
			reached[name][objects[first].Name] = true
			maps.Copy(reached[name], reached[objects[first].Name])
		}
		if found.Awaited[i] {
			awaited = append(awaited, name)
		}
	}
	return func(name, first string) bool { return reached[name][first] }, awaited
}

func solve(t *testing.T, size int, edges []order.Edge) graph.Solution {
	t.Helper()
	g := graph.New(size)
	for _, e := range edges {
		g.Add(e.From, e.To, e.Strength != order.Preferred)
	}
	solution, cycles := g.Solve()
	if cycles != nil {
		t.Fatalf("the cycles %v are in %v", cycles, edges)
	}
	return solution
}

func expectChain(t *testing.T, waits func(name, first string) bool, names string) {
	t.Helper()
	chain := strings.Fields(names)
	for i := 1; i < len(chain); i++ {
		if !waits(chain[i], chain[i-1]) {
			t.Errorf("%s does not wait for %s", chain[i], chain[i-1])
		}
	}
}

func TestAWebhooksCertificateJobsSurroundItsServer(t *testing.T) {
	waits, awaited := sequenced(t,
		"3 Job ns/patch",
		"2 Deployment ns/server spec: {template: {metadata: {labels: {a: b}}, spec: {volumes: [{secret: {secretName: tls}}]}}}",
		"2 Service ns/service spec: {selector: {a: b}}",
		"2 ValidatingWebhookConfiguration /webhook webhooks: [{clientConfig: {service: {namespace: ns, name: service}}, "+
			"rules: [{apiGroups: [example.com], resources: [kettles]}]}]",
		"2 Kettle ns/own", "- Kettle other/outside", "1 Job ns/create")
	expectChain(t, waits, "create service server own patch outside")
	expectChain(t, waits, "create webhook patch")
	testkit.Equal(t, awaited, []string{"create", "patch"})
}

func TestWhatAHookNeedsComesBeforeIt(t *testing.T) {
	waits, _ := sequenced(t,
		"0 Job ns/first spec: {template: {spec: {serviceAccountName: account}}}", "1 Job ns/second",
		"2 Namespace /ns", "2 ServiceAccount ns/account", "2 Role ns/role", "2 Deployment ns/web",
		"2 RoleBinding ns/binding roleRef: {kind: Role, name: role}, subjects: [{kind: ServiceAccount, name: account}]")
	expectChain(t, waits, "ns role binding first second web")
	expectChain(t, waits, "account first")
}

func TestHooksCloseNoCycle(t *testing.T) {
	const size = 12
	random := testkit.Random()
	for range 300 {
		var objects []*kube.Object
		var hooks []*apply.Hook
		for i, step := range random.Perm(size) {
			o := &kube.Object{ID: kube.ConfigMap.Named("ns", strconv.Itoa(i))}
			if i > 0 {
				o.Needs = []kube.ID{objects[random.IntN(i)].ID}
			}
			objects = append(objects, o)
			hooks = append(hooks, &apply.Hook{Chart: strconv.Itoa(random.IntN(2)), Step: step, IsHook: true})
		}
		found, err := order.Infer(objects, hooks...)
		testkit.OK(t, err)
		solve(t, size, found.Edges)
	}
}
