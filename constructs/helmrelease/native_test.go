package helmrelease_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestValuesThatHelmWouldMisreadAreRefused(t *testing.T) {
	construct.Refuses(t, map[string]helmrelease.Config{
		"atomic: does not go with adopt": {Adopt: true, Atomic: true},
		"values.auth.key: takes no variable": {
			Values: map[string]any{"auth": map[string]any{"key": map[string]any{"variable": "key"}}},
		},
		"secretValues.users[0]: is not a path":       {SecretValues: map[string]value.Value{"users[0]": value.Variable("key")}},
		"secretValues.a=b: is not a path":            {SecretValues: map[string]value.Value{"a=b": value.Variable("key")}},
		"leaveFields.spec.replicas: is neither a ki": {LeaveFields: map[string][]string{"spec.replicas": nil}},
	})
}

func TestEngineKubectlRefusesWhatTakesOurProvider(t *testing.T) {
	err := synthtest.Error(func(stack cdktf.TerraformStack) (err error) {
		config := published
		config.Adopt, config.LeaveFields = true, map[string][]string{"Deployment": {"spec.replicas"}}
		config.SecretValues = map[string]value.Value{"key": value.Variable("key")}
		if config.Cluster, err = cluster.New(stack, "main", cluster.Config{
			Context: "prod", Engine: cluster.Kubectl,
		}); err != nil {
			return err
		}
		_, err = helmrelease.New(stack, "web", config)
		return err
	})
	for _, field := range []string{"adopt", "leaveFields", "secretValues"} {
		testkit.Refused(t, err, field+": needs engine native")
	}
}

func TestSecretValuesAreInNoPublicFile(t *testing.T) {
	config := published
	config.SecretValues = map[string]value.Value{"auth.password": value.Text("hunter2"), "auth.key": value.Variable("key")}
	built := construct.Synth(t, config)
	if public := built.JSON(); strings.Contains(public, "hunter2") || strings.Contains(public, "aHVudGVyM") {
		t.Error("cdk.tf.json holds a secret value")
	}
	built.SnapshotTerraform()
}
