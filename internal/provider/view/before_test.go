package view

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func parse(t *testing.T, text string) (data kube.Map) {
	t.Helper()
	testkit.OK(t, yaml.Unmarshal([]byte(text), &data))
	return data
}

func TestBeforeDiffersFromTheDeclarationOnlyWhereAnApplyWouldChangeTheObject(t *testing.T) {
	for name, c := range map[string]struct{ declared, live, merged, want string }{
		"defaults and others' fields stay out": {
			"{a: 1}", "{a: 2, default: x}", "{a: 1, default: x}", "{a: 2}",
		},
		"the server's spelling is no change": {
			"{cpu: 0.5, empty: {}, a: 1}", "{cpu: 500m, a: 2}", "{cpu: 500m, a: 1}", "{cpu: 0.5, empty: {}, a: 2}",
		},
		"a dropped field is there, and a new one is not": {
			"{new: 1}", "{old: 1}", "{new: 1}", "{old: 1}",
		},
		"false is dropped by the server": {
			"{hostNetwork: false}", "{hostNetwork: true}", "{}", "{hostNetwork: true}",
		},
		"an injected item stays out, and the rest are paired by name": {
			"{l: [{name: a, v: 2}, {name: b}]}",
			"{l: [{name: sidecar}, {name: a, v: 1, default: x}]}",
			"{l: [{name: sidecar}, {name: a, v: 2, default: x}, {name: b, default: x}]}",
			"{l: [{name: a, v: 1}]}",
		},
		"a removed item is there": {
			"{l: [a, c]}", "{l: [a, b, c]}", "{l: [a, c]}", "{l: [a, b, c]}",
		},
		"a new order shows": {
			"{l: [a, b]}", "{l: [b, a]}", "{l: [a, b]}", "{l: [b, a]}",
		},
		"a value in a sensitive one's place is hidden": {
			"{l: [x, 'is (sensitive value)']}", "{l: [x, typed]}",
			"{l: [x, is swordfish]}", "{l: [x, (another sensitive value)]}",
		},
		"a sensitive value is hidden where it is no longer declared": {
			"{}", "{l: [{name: a, v: is swordfish}]}", "{}", "{l: [{name: a, v: (another sensitive value)}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := Before(parse(t, c.declared), parse(t, c.live), parse(t, c.merged), []string{"swordfish"})
			testkit.Equal(t, Text(got), Text(parse(t, c.want)))
		})
	}
}
