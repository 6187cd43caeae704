package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

func (t *trial) setUpOurs(cli string, in input, engine string) (*kube.Cluster, stacks) {
	in(t)
	cluster, kubeconfig := t.startCluster()
	t.describe(fmt.Sprintf("cluster: {kubeconfig: %q, context: %s}, "+
		"manifests: {apps: {sources: [manifests/], engine: %s}}",
		kubeconfig, cluster.Context, engine))
	t.prepare(t.fluxstack("synth"))
	return cluster, t.initialize(cli, t.stackDirs()...)
}

func (t *trial) measureApply(cluster *kube.Cluster, all stacks) {
	t.measureTerraform("", all, "apply", "-auto-approve")
	t.expectApplied(cluster)
}

// measurePlans applies once. With -detailed-exitcode, a plan that is not empty fails.
func (t *trial) measurePlans(cluster *kube.Cluster, all stacks) {
	for _, command := range t.terraform(all, "apply", "-auto-approve") {
		t.prepare(command)
	}
	t.expectApplied(cluster)
	for range t.runs {
		t.measureTerraform("", all, "plan", "-detailed-exitcode")
	}
}

func applyOurs(cli string, in input) func(*trial) {
	return func(t *trial) { t.measureApply(t.setUpOurs(cli, in, "native")) }
}

func planOurs(cli string, in input) func(*trial) {
	return func(t *trial) { t.measurePlans(t.setUpOurs(cli, in, "native")) }
}

func lifeCycle(cli string, in input, engine string) func(*trial) {
	return func(t *trial) {
		cluster, all := t.setUpOurs(cli, in, engine)
		t.measureTerraform("apply", all, "apply", "-auto-approve")
		t.expectApplied(cluster)

		const file = "manifests/team-0.yaml"
		t.write(file, strings.Replace(string(must(os.ReadFile(t.path(file)))), "LOG_LEVEL: info", "LOG_LEVEL: debug", 1))
		t.prepare(t.fluxstack("synth"))
		t.measureTerraform("update one object", all, "apply", "-auto-approve")
		level := must(cluster.Kubectl("get", "configmap", "app-0", "-n", "team-0", "-o", "jsonpath={.data.LOG_LEVEL}"))
		expect(level == "debug", "the update did not arrive: the level is %q", level)

		t.measureTerraform("destroy", all, "destroy", "-auto-approve")
		// Namespaces stay by design.
		isNamespace := func(o *unstructured.Unstructured) bool { return o.GetKind() == "Namespace" }
		left := countLive(cluster, slices.DeleteFunc(t.objects(), isNamespace))
		expect(left == 0, "destroy left %d objects", left)
	}
}
