// Package constructtest holds what the tests of all constructs share.
package constructtest

import (
	"errors"
	"reflect"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// New is a construct's constructor.
type New[Config, Made any] func(constructs.Construct, string, Config) (Made, error)

// Of infers a constructor's types.
func Of[Config, Made any](add New[Config, Made]) New[Config, Made] { return add }

// Cluster adds the cluster main. It panics on failure, which synthtest reports.
func Cluster(stack cdktf.TerraformStack) *cluster.Cluster { return ClusterOn(stack, "") }

// ClusterOn is Cluster with an engine.
func ClusterOn(stack cdktf.TerraformStack, engine cluster.Engine) *cluster.Cluster {
	return Must(cluster.New(stack, "main", cluster.Config{Context: "test", Engine: engine}))
}

// Must panics on an error. It is for the functions passed to synthtest, which reports the panic.
func Must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

func clusterField[Config any](config *Config) reflect.Value {
	return reflect.ValueOf(config).Elem().FieldByName("Cluster")
}

func placed[Config any](stack cdktf.TerraformStack, config Config) Config {
	if field := clusterField(&config); field.IsValid() {
		field.Set(reflect.ValueOf(Cluster(stack)))
	}
	return config
}

// Fill returns a function that adds the construct as "demo", in a cluster if it takes one.
func (add New[Config, Made]) Fill(config Config) func(cdktf.TerraformStack) error {
	return func(stack cdktf.TerraformStack) error {
		_, err := add(stack, "demo", placed(stack, config))
		return err
	}
}

// Synth synthesizes a stack that holds the construct.
func (add New[Config, Made]) Synth(t *testing.T, config Config) *synthtest.Stack {
	t.Helper()
	return synthtest.Synth(t, add.Fill(config))
}

// SynthOn is Synth in a cluster with an engine.
func (add New[Config, Made]) SynthOn(t *testing.T, engine cluster.Engine, config Config) *synthtest.Stack {
	t.Helper()
	return synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		clusterField(&config).Set(reflect.ValueOf(ClusterOn(stack, engine)))
		_, err := add(stack, "demo", config)
		return err
	})
}

// Refuses checks that each config is refused with its key in the message, and leaves no trace in the stack.
func (add New[Config, Made]) Refuses(t *testing.T, configs map[string]Config) {
	t.Helper()
	untouched := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		placed(stack, *new(Config))
		return nil
	}).JSON()
	for message, config := range configs {
		t.Run(message, func(t *testing.T) {
			after := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
				testkit.Refused(t, add.Fill(config)(stack), message)
				if stack.Node().TryFindChild(new("demo")) != nil {
					return errors.New("the construct is in the tree")
				}
				return nil
			})
			testkit.Equal(t, after.JSON(), untouched)
		})
	}
}

// SurvivesMisuse checks that a nil scope, a missing cluster and an empty or repeated id are plain errors.
func (add New[Config, Made]) SurvivesMisuse(t *testing.T, valid Config) {
	t.Helper()
	fill := func(misuse bool) func(cdktf.TerraformStack) error {
		return func(stack cdktf.TerraformStack) error {
			config := placed(stack, valid)
			Must(add(stack, "demo", config))
			if !misuse {
				return nil
			}
			refused := func(scope constructs.Construct, id string, config Config, message string) {
				_, err := add(scope, id, config)
				testkit.Refused(t, err, message)
			}
			refused(nil, "other", config, "the scope is nil")
			refused(cdktf.App_Of(stack), "other", config, "stack")
			refused(stack, "", config, "the id is empty")
			refused(stack, "demo", config, "already a Construct with name 'demo'")
			if clusterField(&valid).IsValid() {
				refused(stack, "other", valid, "cluster: is required")
			}
			return nil
		}
	}
	testkit.Equal(t, synthtest.Synth(t, fill(true)).JSON(), synthtest.Synth(t, fill(false)).JSON())
}
