package cdk_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

type visitor struct{ visit func(constructs.IConstruct) }

func (v *visitor) Visit(construct constructs.IConstruct) { v.visit(construct) }

// eachResource adds an aspect, as a user of cdktf would write it.
func eachResource(scope constructs.IConstruct, visit func(cdktf.TerraformResource)) {
	cdktf.Aspects_Of(scope).Add(&visitor{func(construct constructs.IConstruct) {
		if *cdktf.TerraformResource_IsTerraformResource(construct) {
			visit(construct.(cdktf.TerraformResource))
		}
	}})
}

func addressOf(r cdktf.TerraformResource) string {
	return *r.TerraformResourceType() + "." + *r.FriendlyUniqueId()
}

func TestAnAspectVisitsEveryResourceOnce(t *testing.T) {
	for _, engine := range []cluster.Engine{cluster.Native, cluster.Kubectl} {
		var visited []string
		built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			eachResource(stack, func(r cdktf.TerraformResource) { visited = append(visited, addressOf(r)) })
			in := constructtest.ClusterOn(stack, engine)
			addSet(stack, in, "one", "")
			addSet(stack, in, "two", "")
			_, err := flux.New(stack, "flux", flux.Config{Cluster: in, URL: "git@gitlab.com:acme/fleet.git"})
			return err
		})
		var file struct{ Resource map[string]map[string]any }
		testkit.OK(t, json.Unmarshal([]byte(built.JSON()), &file))
		var written []string
		for kind, blocks := range file.Resource {
			for name := range blocks {
				written = append(written, kind+"."+name)
			}
		}
		slices.Sort(visited)
		slices.Sort(written)
		testkit.Equal(t, visited, written)
	}
}

func TestAnAspectOnOneSetVisitsTheResourceThatItShares(t *testing.T) {
	var visited []string
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addSet(stack, in, "one", "")
		eachResource(
			addSet(stack, in, "two", ""),
			func(r cdktf.TerraformResource) { visited = append(visited, addressOf(r)) },
		)
		return nil
	})
	testkit.Equal(t, visited, []string{"fluxstack_objects.main"})
}

func TestAnAspectFindsOurConstructsByTheirTypesAndReadsTheirArguments(t *testing.T) {
	var sets int
	var rendered kube.Map
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addSet(stack, in, "ours", "")
		addRelease(stack, in, "shop")
		cdktf.Aspects_Of(stack).Add(&visitor{func(construct constructs.IConstruct) {
			if _, isSet := construct.(*manifestset.Set); isSet {
				sets++
			}
		}})
		eachResource(stack, func(r cdktf.TerraformResource) {
			if *r.TerraformResourceType() == "helm_release" {
				rendered = kube.Map(r.ToTerraform().(map[string]any)).Map("resource", "helm_release", *r.FriendlyUniqueId())
			}
		})
		return nil
	})
	testkit.Equal(t, sets, 1)
	testkit.Equal(t, rendered.String("chart"), "oci://registry.example.com/shop")
}

func TestWhatAnAspectSetsJoinsOurOrderAndGuards(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		release := addRelease(stack, constructtest.Cluster(stack), "shop")
		release.Node().AddDependency(addOwn(stack, "first"))
		addOwn(stack, "second")
		eachResource(release, func(r cdktf.TerraformResource) {
			r.SetDependsOn(&[]*string{new("terraform_data.second")})
			r.SetLifecycle(&cdktf.TerraformResourceLifecycle{PreventDestroy: new(true), IgnoreChanges: []string{"timeout"}})
		})
		return nil
	})
	release := built.Resource("helm_release")
	testkit.Equal(t, release.DependsOn, []string{"terraform_data.first", "terraform_data.second"})
	testkit.Equal(t, release.Arguments["lifecycle"], any(map[string]any{
		"prevent_destroy": true, "ignore_changes": []any{"create_namespace", "upgrade_install", "timeout"},
	}))
}

func TestAnOverrideOfAReleaseReachesTheResourceThatPreparesIt(t *testing.T) {
	var tested string
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		release := addRelease(stack, constructtest.Cluster(stack), "shop")
		release.Node().DefaultChild().(cdktf.TerraformResource).AddOverride(new("version"), "2.0.0")
		tested = *cdktf.Testing_Synth(stack, nil)
		return nil
	})
	release := built.Resource("helm_release")
	testkit.Equal(t, release.Arguments["version"], any("2.0.0"))
	testkit.Equal(t, kube.Map(built.Resource("fluxstack_before_release").Arguments).String("settings", "version"), "2.0.0")

	var shown kube.Map
	testkit.OK(t, json.Unmarshal([]byte(tested), &shown))
	block := shown.Map("resource", "helm_release", strings.TrimPrefix(release.Address, "helm_release."))
	testkit.Equal(
		t,
		[]string{block.String("version"), block.String("name"), block.String("provider")},
		[]string{"2.0.0", "shop", "helm.main"},
	)
}

func TestNodesLeaveUsersTextLiteral(t *testing.T) {
	const text = `${a} $${b} %{c} ${TfToken[TOKEN.0]} #{TfToken[TOKEN.0]} &{TfToken[TOKEN.0]} -8.109562212591438e+298 }`
	t.Chdir(testkit.Dir(t, map[string]string{"values.yaml": "text: '" + text + "'"}))
	values := func(withAspect bool) any {
		return synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			if withAspect {
				eachResource(stack, func(r cdktf.TerraformResource) { r.ToTerraform() })
			}
			_, err := helmrelease.New(stack, "shop", helmrelease.Config{
				Cluster: constructtest.Cluster(stack), Chart: "oci://registry.example.com/shop", Version: "1.0.0",
				ValuesFiles: []string{"values.yaml"},
			})
			return err
		}).Resource("helm_release").Arguments["values"]
	}
	testkit.Contains(t, fmt.Sprint(values(false)), "$${a}", "-8.109562212591438e+298")
	testkit.Equal(t, values(true), values(false))
}

func TestAnAspectMayRemoveAConstruct(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addSet(stack, in, "stays", "")
		eachResource(
			addSet(stack, in, "goes", ""),
			func(cdktf.TerraformResource) { stack.Node().TryRemoveChild(new("goes")) },
		)
		return nil
	})
	testkit.Equal(t, objectNames(built), []string{"stays"})
}

func TestAnAspectThatRemovesTheLastObjectsLeavesNoEmptyResource(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		set := addSet(stack, constructtest.Cluster(stack), "goes", "")
		eachResource(set, func(cdktf.TerraformResource) { stack.Node().TryRemoveChild(new("goes")) })
		return nil
	})
	testkit.Equal(t, len(built.Resources("fluxstack_cleanup"))+len(built.Resources("fluxstack_inventory")), 0)
}

func TestAnAspectThatRegroupsObjectsIsRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		own, set := addOwn(stack, "own"), addSet(stack, constructtest.Cluster(stack), "ours", "")
		eachResource(set, func(cdktf.TerraformResource) { set.Node().AddDependency(own) })
		return nil
	}), "an aspect has removed or regrouped fluxstack_objects.main_after_")
}

func TestAnOverrideBesideAnotherStacksTokenChangesNoAddress(t *testing.T) {
	address := func(override bool) string {
		return synthtest.App(t, func(app cdktf.App) error {
			first, second := cdktf.NewTerraformStack(app, new("first")), cdktf.NewTerraformStack(app, new("second"))
			in, token := constructtest.Cluster(second), *addOwn(first, "own").GetStringAttribute(new("id"))
			body := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}}
			constructtest.Must(manifestset.New(second, "ours", manifestset.Config{
				Cluster: in, Sources: []manifestset.Source{{Objects: []any{kube.Map(body).With(token, "data", "k")}}},
			}))
			release := addRelease(second, in, "shop").Node().DefaultChild().(cdktf.TerraformResource)
			if override {
				release.AddOverride(new("description"), "changed")
			}
			return nil
		})["second"].Resource("fluxstack_objects").Address
	}
	testkit.Equal(t, address(true), address(false))
}

func TestTheResultShowsWhatAspectsDid(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		set := addSet(stack, constructtest.Cluster(stack), "ours", "")
		eachResource(set, func(cdktf.TerraformResource) { testkit.OK(t, policy.AddLabels(set, map[string]string{"a": "b"})) })
		return nil
	})
	testkit.Equal(t, built.Objects()[0].GetLabels(), map[string]string{"a": "b"})
}

func TestOurResourcesKeepTheirNames(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		addSet(stack, constructtest.Cluster(stack), "ours", "")
		eachResource(stack, func(r cdktf.TerraformResource) { r.OverrideLogicalId(new("mine")) })
		return nil
	}), "fluxstack_objects.main cannot be given another logical id")
}
