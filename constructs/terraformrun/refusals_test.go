package terraformrun_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestWhatAChartOrNoWaitWouldIgnoreIsRefused(t *testing.T) {
	overrides := map[string]map[string]any{"fluxstack_objects": {}}
	construct.Refuses(t, map[string]terraformrun.Config{
		"namespace: has no effect with chart": {Module: plain, Chart: true, Namespace: "default"},
		"wait: has no effect with chart":      {Module: plain, Chart: true, Wait: new(true)},
		"timeout: has no effect with chart":   {Module: plain, Chart: true, Timeout: time.Hour},
		"overrides: has no effect with chart": {Module: plain, Chart: true, Overrides: overrides},
		"timeout: bounds a wait":              {Module: plain, Timeout: time.Hour},
	})
	// One stack may turn off the wait that the defaults give a timeout.
	construct.Synth(t, terraformrun.Config{Module: plain, Timeout: time.Hour, Wait: new(false)})
}

func TestTheKindsThatTheOperatorsReleaseServesAddToItsOwn(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		main := constructtest.ClusterOn(stack, cluster.Kubectl)
		serves := func(kind kube.GroupKind) bool { return kind.Kind == "Kettle" }
		constructtest.Must(terraformrun.NewOperator(stack, "operator", helmrelease.Config{Cluster: main, Serves: serves}))
		kettle := manifestset.Source{Inline: "{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a, namespace: a}}"}
		_, err := manifestset.New(stack, "set", manifestset.Config{Cluster: main, Sources: []manifestset.Source{kettle}})
		return err
	})
	testkit.Contains(t, fmt.Sprint(built.Object("Kettle", "a", "a").Resource.DependsOn), "helm_release.")
}

func TestStateAndHiddenFilesStayOutOfTheConfigMap(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"main.tf": "# code", "terraform.tfstate": "hunter2", ".env": "hunter3"})
	built := construct.Synth(t, terraformrun.Config{Module: terraformrun.Module{Folder: dir}})
	built.AssertAbsent("hunter2", "hunter3")
	built.Object("ConfigMap", "default", "demo-module")
}

func TestAChartKeepsItsModuleForTheDeleteTasks(t *testing.T) {
	dir := t.TempDir()
	config := terraformrun.Config{Module: terraformrun.Module{Inline: "{}"}, Chart: true}
	construct.SynthOn(t, cluster.Kubectl, config).Write(dir)
	testkit.Contains(t, testkit.Read(t, dir+"/fluxstack/helm/demo/run.json"), `"helm.sh/resource-policy": "keep"`)
}
