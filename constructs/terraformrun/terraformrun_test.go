package terraformrun_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(terraformrun.New)

var (
	module  = terraformrun.Module{Inline: "variable \"name\" {}\noutput \"url\" { value = \"queue/${var.name}\" }\n"}
	minimal = terraformrun.Config{Module: module, Variables: map[string]any{"name": "jobs"}}
)

func TestEachFormMatchesItsSnapshot(t *testing.T) {
	for name, config := range map[string]terraformrun.Config{
		"defaults": minimal,
		"overridden": {
			Name: "queue", Namespace: "demo", API: terraformrun.Infrakube,
			Module: terraformrun.Module{Folder: "testdata/module"}, TerraformVersion: "1.9.0",
			Image:             "registry.example.com/task:2",
			Variables:         map[string]any{"tags": map[string]any{"cost": "$(A) ${b}"}},
			SecretVariables:   map[string]terraformrun.SecretKey{"password": {Secret: "db", Key: "password"}},
			CredentialsSecret: "cloud",
			Credentials:       map[string]terraformrun.SecretKey{"TOKEN": {Secret: "api", Key: "token"}},
			Env:               map[string]string{"REGION": "north"},
			ServiceAccount:    "runner", StateSuffix: "queue-prod", OutputsSecret: "outputs", VolumeSize: "1Gi",
			StorageClass: "fast",
			Tasks: []terraformrun.Task{
				{For: []string{"preplan"}, Script: "echo ${HOME}", Labels: map[string]string{"a": "b"}},
			},
			KeepHistory: true, CleanDisk: new(false), DestroyOnDelete: true, Timeout: time.Hour,
		},
		"chart": {Module: module, Chart: true},
		"stack": {Module: terraformrun.Module{Stack: func(stack cdktf.TerraformStack) error {
			cdktf.NewTerraformOutput(stack, new("answer"), &cdktf.TerraformOutputConfig{Value: 42})
			return nil
		}}},
	} {
		t.Run(name, func(t *testing.T) { construct.Synth(t, config).SnapshotTerraform() })
	}
}

func TestEngineKubectlMatchesItsSnapshot(t *testing.T) {
	config := minimal
	config.Wait = new(true)
	construct.SynthOn(t, cluster.Kubectl, config).SnapshotTerraform()
}

func TestARunWaitsForTheOperator(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config := minimal
		config.Cluster = constructtest.Cluster(stack)
		constructtest.Must(terraformrun.New(stack, "queue", config))
		_, err := terraformrun.NewOperator(stack, "operator", helmrelease.Config{Cluster: config.Cluster})
		return err
	})
	testkit.Equal(t, built.Object("Terraform", "default", "queue").Resource.DependsOn, []string{
		built.Resource("fluxstack_after_release").Address,
	})
}

func TestTwoRunsOnOneStateAreRefused(t *testing.T) {
	both := func(namespace string) error {
		return synthtest.Error(func(stack cdktf.TerraformStack) error {
			config := minimal
			config.Cluster = constructtest.Cluster(stack)
			constructtest.Must(terraformrun.New(stack, "queue", config))
			config.Namespace, config.StateSuffix = namespace, "queue-state"
			_, err := terraformrun.New(stack, "renamed", config)
			return err
		})
	}
	testkit.Refused(t, both("default"), "stateSuffix: gives the same state as")
	testkit.OK(t, both("other"))
}

func TestBadConfigsAreRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"broken/main.tf": "\nvariable {", "vars/main.tf": "", "vars/prod.tfvars": ""}))
	construct.Refuses(t, map[string]terraformrun.Config{
		"module: set one of":       {},
		"the module requires name": {Module: module},
		"variables.nane: the module has no such variable; did you mean name?": {
			Module: module, Variables: map[string]any{"nane": "a"},
		},
		"would read it as a string":          {Module: module, Variables: map[string]any{"name": []string{"a"}}},
		"did you mean apply-delete?":         {Module: module, Tasks: []terraformrun.Task{{For: []string{"apply_delete"}}}},
		"images stop at 1.5.5":               {Module: module, TerraformVersion: "1.9.0"},
		"is not a size":                      {Module: module, VolumeSize: "2"},
		"broken/main.tf:2:":                  {Module: terraformrun.Module{Folder: "broken"}},
		"vars/prod.tfvars: may hold secrets": {Module: terraformrun.Module{Folder: "vars"}},
		"holds a password or a token":        {Module: terraformrun.Module{Git: "git::https://token@git.example.com/c"}},
		"and any sshkey":                     {Module: terraformrun.Module{Git: "git@git.example.com:c?ref=v1&sshkey=aGk="}},
		"holds a password":                   {Module: terraformrun.Module{Git: "https://a:b@git.example.com/c"}},
	})
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, minimal)
}

func TestAFaultInAJSONModuleIsReportedOnceOnItsLine(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"m/main.tf.json": "{\n\"variable\": {},\n}"}))
	err := synthtest.Error(construct.Fill(terraformrun.Config{Module: terraformrun.Module{Folder: "m"}}))
	testkit.Refused(t, err, "m/main.tf.json:2: Trailing comma")
	testkit.Equal(t, strings.Count(err.Error(), "main.tf.json"), 1)
}
