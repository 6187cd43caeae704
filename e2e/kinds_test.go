//go:build cluster

package e2e

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

func TestTheScopeOfEveryBuiltInKindMatchesTheServers(t *testing.T) {
	p := newProject(t, "terraform")
	lines := strings.Split(strings.TrimSpace(p.kubectl("api-resources", "--no-headers", "--verbs=patch")), "\n")
	if len(lines) < 40 {
		t.Fatalf("the server lists only %d kinds", len(lines))
	}
	for _, line := range lines {
		columns := strings.Fields(line)
		columns = columns[len(columns)-3:]
		group, _, _ := strings.Cut(strings.TrimPrefix(columns[0], "v1"), "/")
		kind, want := kube.GroupKind{Group: group, Kind: columns[2]}, map[string]kube.Scope{"true": kube.Namespaced, "false": kube.ClusterScoped}[columns[1]]
		if got := kind.BuiltinScope(); got != want {
			t.Errorf("%s is %q here, and %q on the server", kind, got, want)
		}
	}
}
