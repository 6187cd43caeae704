package cdk_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// withRelease fills a stack with a release whose values, and whose cluster's plugin, may use the variable v.
func withRelease(
	values func(v cdktf.TerraformVariable, plugin *cluster.Exec) map[string]any,
) func(cdktf.TerraformStack) error {
	return func(stack cdktf.TerraformStack) error {
		plugin := &cluster.Exec{Command: "login"}
		config := helmrelease.Config{Chart: "oci://registry.example.com/web", Version: "1.0.0"}
		config.Values = values(cdktf.NewTerraformVariable(stack, new("v"), &cdktf.TerraformVariableConfig{}), plugin)
		var err error
		if config.Cluster, err = cluster.New(
			stack,
			"main",
			cluster.Config{Host: "k8s.example.com", Exec: plugin},
		); err == nil {
			_, err = helmrelease.New(stack, "web", config)
		}
		return err
	}
}

func TestANumberTokenMayBePrintedIntoText(t *testing.T) {
	built := synthtest.Synth(t, withRelease(func(v cdktf.TerraformVariable, plugin *cluster.Exec) map[string]any {
		plugin.Args = []string{fmt.Sprint("--port=", *v.NumberValue())}
		return map[string]any{
			"v":     fmt.Sprint("db:", *v.NumberValue()),
			"f":     fmt.Sprintf("db:%f", *v.NumberValue()),
			"plain": "-8.1e+298",
		}
	}))
	testkit.Contains(t, built.YAML(), "--port=${var.v}", "v: db:${var.v}\n", "f: db:${var.v}\n", "-8.1e+298")
}

func TestValuesMeanWhatTheyDoToEncodingJSON(t *testing.T) {
	built := synthtest.Synth(t, withRelease(func(v cdktf.TerraformVariable, _ *cluster.Exec) map[string]any {
		type typed struct{ Flag, Whole any }
		return map[string]any{
			"f":     float32(0.1),
			"n":     json.Number("5"),
			"raw":   json.RawMessage(`{"a": 1}`),
			"typed": typed{v.BooleanValue(), v.Value()},
		}
	}))
	testkit.Equal(t, built.Resource("helm_release").Arguments["values"],
		any([]any{`{"f":0.1,"n":5,"raw":{"a":1},"typed":{"Flag":${jsonencode(var.v)},"Whole":${jsonencode(var.v)}}}`}))
}

func TestATokenThatWouldBeLostIsRefused(t *testing.T) {
	for message, values := range map[string]func(cdktf.TerraformVariable, *cluster.Exec) map[string]any{
		"exec.args.0: holds a token for a whole list": func(v cdktf.TerraformVariable, plugin *cluster.Exec) map[string]any {
			plugin.Args = []string{*(*v.ListValue())[0]}
			return nil
		},
		"values: holds a token for a whole list": func(v cdktf.TerraformVariable, _ *cluster.Exec) map[string]any {
			return map[string]any{"a": append(*v.ListValue(), new("more"))}
		},
		"values: holds a token for a whole map": func(v cdktf.TerraformVariable, _ *cluster.Exec) map[string]any {
			return *cdktf.Token_AsAnyMap(v.Value(), nil)
		},
		"values: holds a token in bytes": func(v cdktf.TerraformVariable, _ *cluster.Exec) map[string]any {
			return map[string]any{"a": &corev1.Secret{Data: map[string][]byte{"k": []byte(*v.StringValue())}}}
		},
		"give that field the type any": func(v cdktf.TerraformVariable, _ *cluster.Exec) map[string]any {
			return map[string]any{"a": struct{ Flag cdktf.IResolvable }{v.BooleanValue()}}
		},
		"values: holds a value.Value": func(cdktf.TerraformVariable, *cluster.Exec) map[string]any {
			return map[string]any{"password": value.Variable("password")}
		},
	} {
		testkit.Refused(t, synthtest.Error(withRelease(values)), message)
	}
}

func TestAConfigMayBeChangedAndUsedAgain(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config := cluster.Config{
			Host: "k8s.example.com",
			Exec: &cluster.Exec{Command: "login", Args: []string{""}, Env: map[string]string{}},
		}
		for _, name := range []string{"dev", "prod"} {
			config.Exec.Args[0], config.Exec.Env["PROFILE"] = "--cluster="+name, name
			in, err := cluster.New(stack, name, config)
			if err != nil {
				return err
			}
			in.Provider("kubernetes")
		}
		return nil
	})
	testkit.Contains(t, built.YAML(), "--cluster=dev", "PROFILE: dev", "--cluster=prod", "PROFILE: prod")
}
