package cdk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func addSet(
	scope constructs.Construct,
	in *cluster.Cluster,
	name, text string,
	dependsOn ...cdktf.ITerraformDependable,
) *manifestset.Set {
	yamlText := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {k: '%s'}}", name, text)
	return constructtest.Must(
		manifestset.New(
			scope,
			name,
			manifestset.Config{Cluster: in, Sources: []manifestset.Source{{Inline: yamlText}}, DependsOn: dependsOn},
		),
	)
}

func addOwn(scope constructs.Construct, name string, dependsOn ...cdktf.ITerraformDependable) cdktf.TerraformResource {
	r := cdktf.NewTerraformResource(
		scope,
		&name,
		&cdktf.TerraformResourceConfig{
			TerraformResourceType: new("terraform_data"),
			DependsOn:             new(append([]cdktf.ITerraformDependable{}, dependsOn...)),
		},
	)
	r.OverrideLogicalId(&name)
	return r
}

func TestDependenciesFlowBothWays(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		addOwn(stack, "after", addSet(stack, constructtest.Cluster(stack), "ours", "", addOwn(stack, "before")))
		return nil
	})
	ours := built.Resource("fluxstack_objects")
	testkit.Equal(t, ours.DependsOn, []string{"terraform_data.before"})
	testkit.Contains(t, strings.Join(built.Resource("terraform_data.after").DependsOn, " "), "local.fluxstack_ours_")
	testkit.Contains(t, built.JSON(), "${"+ours.Address+".")
}

func TestOurConstructCanBeAScope(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		outer := addSet(stack, in, "outer", "")
		addOwn(outer, "own")
		addSet(outer, in, "inner", "")
		return nil
	})
	testkit.Equal(t, len(built.Objects()), 2)
	testkit.Equal(t, len(built.Resources("terraform_data")), 1)
}

func TestAClusterOfAnotherStackIsRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		addSet(stack, constructtest.Cluster(constructtest.Must(stacks.New(cdktf.App_Of(stack), "other"))), "ours", "")
		return nil
	}), "belongs to the stack other")
}

func TestAResourceOfAnotherStackIsRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		addSet(
			stack,
			constructtest.Cluster(stack),
			"ours",
			"",
			addOwn(cdktf.NewTerraformStack(cdktf.App_Of(stack), new("other")), "own"),
		)
		return nil
	}), "dependsOn: own is in the stack other")
}

func TestMessagesTellApartTheChildrenOfWrappers(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addSet(constructs.NewConstruct(stack, new("red")), in, "settings", "")
		addSet(constructs.NewConstruct(stack, new("blue")), in, "settings", "")
		return nil
	}), `is in manifestset "blue/settings", and also in manifestset "red/settings"`)
}
