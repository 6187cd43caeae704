package cdk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestTokensCrossStacksBothWays(t *testing.T) {
	built := synthtest.App(t, func(app cdktf.App) error {
		first, second := constructtest.Must(stacks.New(app, "first")), constructtest.Must(stacks.New(app, "second"))
		release := constructtest.Must(
			helmrelease.New(
				first,
				"web",
				helmrelease.Config{
					Cluster: constructtest.Cluster(first),
					Chart:   "oci://registry.example.com/web",
					Version: "1.0.0",
				},
			),
		)
		addSet(second, constructtest.Cluster(second), "ours", *addOwn(first, "own").GetStringAttribute(new("id")))
		cdktf.NewTerraformOutput(second, new("version"), &cdktf.TerraformOutputConfig{Value: release.Attribute("version")})
		return nil
	})
	testkit.Contains(
		t,
		built["first"].JSON(),
		"${terraform_data.own.id}",
		"${"+built["first"].Resource("helm_release").Address+".version}",
	)
	testkit.Contains(t, fmt.Sprint(built["second"].Objects()[0].Object["data"]), "${data.terraform_remote_state.")
	testkit.Equal(t, strings.Count(built["second"].JSON(), ".outputs.cross-stack-output"), 3)
}

func TestCdktfsOwnTestingShowsOurResources(t *testing.T) {
	for engine, want := range map[cluster.Engine][]string{
		cluster.Native:  {`"fluxstack_objects"`, `"fluxstack_cleanup"`},
		cluster.Kubectl: {`"kubectl_manifest"`, "main_configmap_ours_", "$${literal}"},
	} {
		var text string
		synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			addSet(stack, constructtest.ClusterOn(stack, engine), "ours", "${literal}")
			text = *cdktf.Testing_Synth(stack, nil)
			return nil
		})
		testkit.Contains(t, text, want...)
	}
}

func TestALoneBlockFromAnOverrideStaysBesideOurs(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		addSet(stack, constructtest.ClusterOn(stack, cluster.Kubectl), "ours", "")
		stack.AddOverride(new("provider.kubectl.config_context"), "own")
		stack.AddOverride(
			new("removed"),
			map[string]any{"from": "terraform_data.old", "lifecycle": map[string]any{"destroy": false}},
		)
		return nil
	})
	testkit.Contains(
		t,
		built.YAML(),
		"config_context: own",
		"config_context: test",
		"forget terraform_data.old",
		"forget kubernetes_manifest.",
	)
}

func TestATokenMayStandForAnAddressInAnOverride(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		own := addOwn(stack, "own")
		_, err := helmrelease.New(stack, "web", helmrelease.Config{
			Cluster: constructtest.Cluster(stack), Chart: "oci://registry.example.com/web", Version: "1.0.0",
			Overrides: map[string]map[string]any{"helm_release": {
				"depends_on": []any{own.Fqn()},
				"lifecycle":  map[string]any{"replace_triggered_by": []any{own.GetStringAttribute(new("id"))}},
			}},
		})
		return err
	})
	testkit.Equal(t, built.Resource("helm_release").DependsOn, []string{"terraform_data.own"})
	testkit.Contains(t, built.YAML(), "- terraform_data.own.id")
}
