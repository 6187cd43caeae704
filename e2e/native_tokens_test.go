//go:build cluster

package e2e

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
)

func addInline(stack cdktf.TerraformStack, target *cluster.Cluster, name, value string) (*manifestset.Set, error) {
	return manifestset.New(stack, name, manifestset.Config{Cluster: target, Sources: []manifestset.Source{{Inline: configMapYAML(name, value)}}})
}

func TestAResourceOfTheUsersCanStandBetweenTwoSets(t *testing.T) {
	onEither(t, func(p *project) {
		for _, input := range []string{"one", "two"} {
			p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
				first := must(addInline(stack, target, "first", "1"))
				between := cdktf.NewTerraformResource(stack, new("between"), &cdktf.TerraformResourceConfig{
					TerraformResourceType: new("terraform_data"), DependsOn: &[]cdktf.ITerraformDependable{first},
				})
				between.AddOverride(new("input"), input)
				_, err := addInline(stack, target, "last", *between.GetStringAttribute(new("output")))
				return err
			})
			p.converge()
			p.expectField("configmap last", input, "data", "value")
		}
	})
}

func TestAnEphemeralValueOutsideASecretIsRefused(t *testing.T) {
	onBoth(t, func(p *project) {
		p.setenv("TF_VAR_token", "short-lived")
		p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
			token := cdktf.NewTerraformVariable(stack, new("token"), &cdktf.TerraformVariableConfig{Type: new("string")})
			token.AddOverride(new("ephemeral"), true)
			_, err := addInline(stack, target, "stored", *token.StringValue())
			return err
		})
		p.planFails("ConfigMap default/stored: holds an ephemeral value")
	})
}
