package cluster_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// blocks returns a stack's provider blocks of one name.
func blocks(t *testing.T, built *synthtest.Stack, provider string) []map[string]any {
	var tree struct{ Provider map[string][]map[string]any }
	testkit.OK(t, json.Unmarshal([]byte(built.JSON()), &tree))
	return tree.Provider[provider]
}

func TestAnEKSRoleMakesTheLookUpToo(t *testing.T) {
	built := construct.Synth(t, cluster.Config{EKS: &cluster.EKS{Name: "prod", Region: "eu-west-1", RoleARN: "arn:role"}})
	testkit.Equal(t, fmt.Sprint(blocks(t, built, "aws")[0]["assume_role"]), "map[role_arn:arn:role]")
}

func TestKubeloginGetsTheIDsThatItsModeNeeds(t *testing.T) {
	for want, aks := range map[string]cluster.AKS{
		`--client-id 80faf920-\S+ --tenant-id acme\]`: {Login: "devicecode", TenantID: "acme"},
		`--client-id robot\]`:                         {Login: "msi", ClientID: "robot"},
	} {
		built := construct.Synth(t, cluster.Config{AKS: &aks, Host: "aks.example.com", CA: value.Variable("ca")})
		if plugin := fmt.Sprint(blocks(t, built, "fluxstack")[0]["exec"]); !regexp.MustCompile(want).MatchString(plugin) {
			t.Errorf("want %s in %s", want, plugin)
		}
	}
}

func TestASnapshotIsTheSameWhateverKUBECONFIGSays(t *testing.T) {
	t.Setenv("KUBECONFIG", "/one:/two")
	construct.Synth(t, cluster.Config{Context: "prod"}).AssertAbsent("/one", "/two")
}
