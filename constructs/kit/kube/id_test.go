package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// Users' state holds these labels. If this test fails, fix the code.
func TestLabelsNeverChange(t *testing.T) {
	for want, id := range map[string]kube.ID{
		"main_namespace_platform_5b7564270f":                     kube.Namespace.Named("", "platform"),
		"main_configmap_platform_cluster-info_8e045f03e4":        kube.ConfigMap.Named("platform", "cluster-info"),
		"main_service_web_cd5c688555":                            kube.Service.Named("default", "web"),
		"main_clusterrole_team_view_a34287876f":                  kube.ClusterRole.Named("", "Team:view"),
		"main_secret_" + strings.Repeat("a", 84) + "_dd798cad4e": kube.Secret.Named("", strings.Repeat("a", 253)),
	} {
		testkit.Equal(t, id.Label("main"), want)
	}
}

func TestLabelsAreValidTerraformNamesAndNeverCollide(t *testing.T) {
	random, seen := testkit.Random(), map[string]string{}
	word := func() string {
		text := strings.Repeat("x", 100*random.IntN(2))
		for range random.IntN(4) {
			text += []string{"a", "A", "_", "-", ".", ":", "é", "0", "/"}[random.IntN(9)]
		}
		return text
	}
	for range 30000 {
		clusterName, id := []string{"a", "a_a", "a-a"}[random.IntN(3)], kube.GroupKind{
			Group: word(), Kind: word(),
		}.Named(word(), word())
		label, identity := id.Label(clusterName), fmt.Sprintf("%s %#v", clusterName, id)
		if earlier, taken := seen[label]; taken && earlier != identity || !hclsyntax.ValidIdentifier(label) {
			t.Fatalf("%s labels %s and %s", label, identity, earlier)
		}
		seen[label] = identity
	}
}
