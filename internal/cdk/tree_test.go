package cdk_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func addRelease(scope constructs.Construct, in *cluster.Cluster, name string) *helmrelease.Release {
	config := helmrelease.Config{Cluster: in, Chart: "oci://registry.example.com/" + name, Version: "1.0.0"}
	return constructtest.Must(helmrelease.New(scope, name, config))
}

func objectNames(built *synthtest.Stack) (names []string) {
	for _, o := range built.Objects() {
		names = append(names, o.GetName())
	}
	slices.Sort(names)
	return names
}

func TestARemovedConstructIsNotSynthesized(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		wrapper := constructs.NewConstruct(stack, new("wrapper"))
		addSet(wrapper, in, "wrapped", "")
		addSet(stack, in, "stays", "", addSet(stack, in, "goes", ""), addRelease(stack, in, "shop"))
		for _, id := range []string{"wrapper", "goes", "shop"} {
			testkit.Equal(t, *stack.Node().TryRemoveChild(&id), true)
		}
		return nil
	})
	testkit.Equal(t, objectNames(built), []string{"stays"})
	testkit.Equal(t, len(built.Resources("helm_release")), 0)
}

func TestARemovedConstructMayBeAddedAgain(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		addSet(stack, constructtest.Cluster(stack), "ours", "old")
		stack.Node().TryRemoveChild(new("ours"))
		stack.Node().TryRemoveChild(new("main"))
		addSet(stack, constructtest.Cluster(stack), "ours", "new")
		return nil
	})
	testkit.Equal(t, built.Object("ConfigMap", "default", "ours").Object["data"], any(map[string]any{"k": "new"}))
}

func TestARemovedResourceIsNotSynthesized(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		addRelease(stack, constructtest.Cluster(stack), "shop").Node().TryRemoveChild(new("helm_release"))
		return nil
	})
	testkit.Equal(t, len(built.Resources("helm_release"))+len(built.Resources("fluxstack_before_release")), 0)
}

func TestAClusterCannotBeRemovedFromUnderItsConstructs(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		addSet(stack, constructtest.Cluster(stack), "ours", "")
		stack.Node().TryRemoveChild(new("main"))
		return nil
	}), `manifestset "ours": cluster: has been removed`)
}

func TestAddDependencyOrdersAsDependsOnDoes(t *testing.T) {
	byConfig := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addSet(stack, in, "ours", "", addRelease(stack, in, "shop"), addOwn(stack, "before"))
		return nil
	})
	byTree := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		first := constructs.NewConstruct(stack, new("first"))
		addOwn(first, "before")
		addSet(stack, in, "ours", "").Node().AddDependency(addRelease(stack, in, "shop"), first)
		return nil
	})
	want, got := byConfig.Resource("fluxstack_objects"), byTree.Resource("fluxstack_objects")
	testkit.Equal(t, len(want.DependsOn), 2)
	testkit.Equal(t, got.DependsOn, want.DependsOn)
	testkit.Equal(t, got.Address, want.Address)
}

func TestAUsersResourceWaitsForOursByAddDependency(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		own := addOwn(stack, "after", addOwn(stack, "other"))
		own.Node().AddDependency(addSet(stack, constructtest.Cluster(stack), "ours", ""))
		return nil
	})
	dependsOn := built.Resource("terraform_data.after").DependsOn
	testkit.Equal(t, len(dependsOn), 2)
	testkit.Equal(t, dependsOn[0], "terraform_data.other")
	testkit.Contains(t, built.JSON(), `"`+strings.TrimPrefix(dependsOn[1], "local.")+`": [`)
}

func TestAddDependencyOnAnotherStacksConstructIsRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		other := cdktf.NewTerraformStack(cdktf.App_Of(stack), new("other"))
		addSet(stack, constructtest.Cluster(stack), "ours", "").Node().AddDependency(addOwn(other, "own"))
		return nil
	}), "test/ours: own is in the stack other")
}

func TestAGroupWaitsAndIsWaitedForAsAWhole(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		group := constructtest.Must(kit.NewGroup(stack, "platform", addOwn(stack, "before")))
		addSet(stack, in, "last", "", group)
		addRelease(group, in, "one")
		addRelease(constructs.NewConstruct(group, new("deeper")), in, "two")
		return nil
	})
	for _, release := range built.Resources("helm_release") {
		testkit.Equal(t, release.DependsOn, []string{"terraform_data.before"})
	}
	dependsOn := strings.Join(built.Resource("fluxstack_objects").DependsOn, " ")
	testkit.Contains(t, dependsOn, "after_release.main_release_one_", "after_release.main_release_two_")
}

func TestAUsersOwnResourcesAreMembersOfAGroupToo(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		group := constructtest.Must(kit.NewGroup(stack, "platform", addOwn(stack, "before"), addRelease(stack, in, "shop")))
		addOwn(group, "db")
		addSet(stack, in, "last", "", group)
		return nil
	})
	testkit.Contains(
		t,
		strings.Join(built.Resource("terraform_data.db").DependsOn, " "),
		"local.fluxstack_shop_",
		"terraform_data.before",
	)
	testkit.Contains(t, strings.Join(built.Resource("fluxstack_objects").DependsOn, " "), "terraform_data.db")
}

func TestPuttingSetsInAGroupChangesNoAddress(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in, group := constructtest.Cluster(stack), constructtest.Must(kit.NewGroup(stack, "platform"))
		addSet(group, in, "one", "")
		addSet(group, in, "two", "")
		return nil
	})
	testkit.Equal(t, built.Resource("fluxstack_objects").Address, "fluxstack_objects.main")
}

func TestAFinishedConstructTakesNoMembers(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		release := addRelease(in, in, "shop")
		addSet(release, in, "inner", "", release, in)
		return nil
	})
	testkit.Contains(t, strings.Join(built.Resource("fluxstack_objects").DependsOn, " "), "fluxstack_after_release.")
}

func TestATypeThatEmbedsOurConstructStandsForIt(t *testing.T) {
	type wrapper struct{ *helmrelease.Release }
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		wrapped := &wrapper{addRelease(stack, in, "shop")}
		addSet(wrapped, in, "ours", "", wrapped, *wrapped)
		return policy.AddLabels(wrapped, map[string]string{"team": "shop"})
	})
	testkit.Contains(t, strings.Join(built.Resource("fluxstack_objects").DependsOn, " "), "fluxstack_after_release.")
	testkit.Equal(t, built.Objects()[0].GetLabels()["team"], "shop")
}

func TestATypeThatJsiiWouldMisreadIsRefused(t *testing.T) {
	type crowded struct {
		kit.Construct
		sync.Mutex
	}
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		return kit.Build(&crowded{}, stack, "ours", kit.Spec{}, func(*kit.Builder) {})
	}), "embeds kit.Construct, and nothing else")
}

func TestAddDependencyTakesOneOfOurResources(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in, first := constructtest.Cluster(stack), addOwn(stack, "first")
		addOwn(stack, "after").Node().AddDependency(addRelease(stack, in, "shop").Node().DefaultChild())
		eachResource(addSet(stack, in, "ours", ""), func(r cdktf.TerraformResource) { r.Node().AddDependency(first) })
		return nil
	})
	testkit.Contains(t, strings.Join(built.Resource("terraform_data.after").DependsOn, " "), "local.fluxstack_shop_")
	testkit.Equal(t, built.Resource("fluxstack_objects").DependsOn, []string{"terraform_data.first"})
}

func TestWhatLeavesTheTreeTakesItsPoliciesAlong(t *testing.T) {
	refuse := func(kube.Object) (kube.Map, error) { return nil, errors.New("refused") }
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		app := cdktf.App_Of(stack)
		other := cdktf.NewTerraformStack(app, new("other"))
		addSet(other, constructtest.Cluster(other), "theirs", "")
		testkit.OK(t, kit.AddPolicy(other, refuse))
		app.Node().TryRemoveChild(new("other"))
		testkit.Refused(t, kit.Build(&kit.Group{}, stack, "ours", kit.Spec{}, func(b *kit.Builder) {
			testkit.OK(t, kit.AddPolicy(b.Scope, refuse))
			b.Problems.Field("url", "is wrong")
		}), "is wrong")
		addSet(stack, constructtest.Cluster(stack), "ours", "")
		return nil
	})
	testkit.Equal(t, objectNames(built), []string{"ours"})
}
