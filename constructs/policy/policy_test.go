package policy_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

const twoObjects = `apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: owned, labels: {team: shop}}
`

func addEverything(scope constructs.Construct, in *cluster.Cluster) {
	constructtest.Must(manifestset.New(scope, "set", manifestset.Config{Cluster: in, Sources: manifestset.Paths("set.yaml")}))
	constructtest.Must(
		secret.New(scope, "db", secret.Config{Cluster: in, Data: map[string]value.Value{"a": value.Text("hunter2")}}),
	)
	constructtest.Must(flux.New(scope, "flux", flux.Config{Cluster: in, URL: "git@gitlab.com:acme/fleet.git"}))
}

func TestLabelsReachEveryObjectOnEachEngine(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	for _, engine := range []cluster.Engine{cluster.Native, cluster.Kubectl} {
		built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			addEverything(stack, constructtest.ClusterOn(stack, engine))
			return policy.AddLabels(stack, map[string]string{"team": "platform"})
		})
		teams := map[string]string{}
		for _, o := range built.Objects() {
			teams[o.GetKind()+" "+o.GetName()] = o.GetLabels()["team"]
		}
		testkit.Equal(t, teams, map[string]string{
			"ConfigMap plain":           "platform",
			"ConfigMap owned":           "shop",
			"Secret db":                 "platform",
			"Secret flux-system":        "platform",
			"Namespace flux-system":     "platform",
			"GitRepository flux-system": "platform",
			"Kustomization flux-system": "platform",
		})
	}
}

func TestEachViolationHasItsFileAndLine(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	err := synthtest.Error(func(stack cdktf.TerraformStack) error {
		testkit.OK(t, policy.Add(cdktf.App_Of(stack), func(o *unstructured.Unstructured) error {
			if o.GetLabels()["team"] == "" {
				return errors.New("has no team")
			}
			return nil
		}))
		addEverything(stack, constructtest.Cluster(stack))
		return nil
	})
	var first problem.Problem
	testkit.Equal(t, errors.As(err, &first), true)
	testkit.Equal(t, first.Position, problem.Position{File: "set.yaml", Line: 1})
	var all problem.List
	testkit.Equal(t, errors.As(err, &all), true)
	testkit.Equal(t, len(all), 6)
	testkit.Equal(t, filepath.Base(all[1].File), "policy_test.go")
	testkit.Contains(t, all[1].Message, "Secret default/db: has no team")
}

func TestAPolicyHoldsOnlyInItsScopeAndSeesNoSecretValue(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	var seen []string
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addEverything(constructs.NewConstruct(stack, new("db-and-more")), in)
		login := constructtest.Must(secret.New(stack, "db", secret.Config{
			Cluster: in, Name: "login", Data: map[string]value.Value{"a": value.Text("hunter2")},
		}))
		return policy.Add(login, func(o *unstructured.Unstructured) error {
			seen = append(seen, fmt.Sprint(o.GetName(), " ", o.Object["data"]))
			return nil
		})
	})
	testkit.Equal(t, seen, []string{"login <nil>"})
}

func TestAPolicyMaySetGoValuesAndTokens(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		region := cdktf.NewTerraformVariable(stack, new("region"), &cdktf.TerraformVariableConfig{Type: new("string")})
		addEverything(stack, constructtest.Cluster(stack))
		return policy.Add(stack, func(o *unstructured.Unstructured) error {
			if o.GetKind() == "ConfigMap" {
				o.Object["data"] = map[string]string{"region": *region.StringValue()}
			}
			return nil
		})
	})
	testkit.Equal(
		t,
		built.Object("ConfigMap", "default", "plain").Object["data"],
		any(map[string]any{"region": "${var.region}"}),
	)
}

func TestMisuseIsAnError(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	testkit.Refused(t, policy.AddLabels(nil, map[string]string{"a": "b"}), "the scope is nil")
	testkit.Refused(t, policy.AddLabels(nil, map[string]string{"a": "b c"}), "labels")
	testkit.Refused(t, policy.Add(nil, nil), "the policy is nil")
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		addEverything(stack, constructtest.Cluster(stack))
		return policy.Add(stack, func(*unstructured.Unstructured) error { panic("a bug") })
	}), "set.yaml:1: ConfigMap default/plain: panic: a bug", "policy_test.go:")
}

func TestAPolicyOnAClusterHoldsForWhatIsInIt(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"set.yaml": twoObjects}))
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		addEverything(stack, in)
		return policy.Add(in, func(o *unstructured.Unstructured) error {
			o.SetLabels(map[string]string{"tier": "prod"})
			return problem.List{}
		})
	})
	testkit.Equal(t, built.Object("ConfigMap", "default", "plain").GetLabels()["tier"], "prod")
}
