package cluster_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// blocks returns a stack's provider blocks of one name.
func blocks(t *testing.T, built *synthtest.Stack, provider string) []map[string]any {
	var tree struct{ Provider map[string][]map[string]any }
	testkit.OK(t, json.Unmarshal([]byte(built.JSON()), &tree))
	return tree.Provider[provider]
}

func TestAGKEDNSEndpointIsNotHeldToTheClustersCA(t *testing.T) {
	const dns = "gke-0123.europe-west1.gke.goog"
	config := cluster.Config{GKE: &cluster.GKE{}, Host: dns, CA: value.Text(certificate)}
	testkit.Equal(t, blocks(t, construct.Synth(t, config), "fluxstack")[0]["cluster_ca_certificate"], nil)

	// Terraform works out the same for a host that only it knows. No provider is started.
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config.Host = *cdktf.NewTerraformVariable(stack, new("host"), &cdktf.TerraformVariableConfig{}).StringValue()
		return construct.Fill(config)(stack)
	})
	template := blocks(t, built, "fluxstack")[0]["cluster_ca_certificate"].(string)
	outputs := ""
	for name, host := range map[string]string{"dns": dns, "address": "127.0.0.1"} {
		outputs += fmt.Sprintf("output %q { value = [\"%s\"] }\n", name, strings.ReplaceAll(template, "var.host", `"`+host+`"`))
	}
	terraform := labtest.Terraform(t, "terraform", outputs)
	_, err := terraform.Apply(t.Context())
	testkit.OK(t, err)
	got, err := terraform.Outputs(t.Context())
	testkit.OK(t, err)
	testkit.Equal(t, got, map[string]any{"dns": []any{nil}, "address": []any{certificate}})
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
