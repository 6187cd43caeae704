//go:build cluster

package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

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
