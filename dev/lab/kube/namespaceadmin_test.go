//go:build cluster

package kube_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestANamespaceAdminHasRightsInThatNamespaceOnly(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	kubectl(t, c, "create namespace existing")
	kubectl(t, c, "label namespace existing team=blue")
	for namespace, other := range map[string]string{"new": "existing", "existing": "default"} {
		kubeconfig, err := c.NamespaceAdmin(namespace)
		if err != nil {
			t.Fatal(err)
		}
		as := "--kubeconfig=" + kubeconfig + " --context=" + c.Context + " "
		kubectl(t, c, as+"create secret generic mine -n "+namespace)
		kubectl(t, c, as+"auth can-i create kettles.example.com -n "+namespace)
		for _, command := range []string{
			"create secret generic theirs -n " + other,
			"get secrets --all-namespaces",
			"get namespaces",
			"get customresourcedefinitions",
		} {
			_, err := c.Kubectl(strings.Fields(as + command)...)
			if err == nil || !strings.Contains(err.Error(), "forbidden") {
				t.Errorf("the administrator of %s ran %q and got %v, want it forbidden", namespace, command, err)
			}
		}
	}
	expectField(t, c, "namespace/existing", ".metadata.labels.team", "blue")

	_, err := c.NamespaceAdmin("Not a name")
	if err == nil {
		t.Error("an invalid namespace got an administrator")
	}
}
