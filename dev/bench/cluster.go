package main

import (
	"cmp"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

// startCluster reports rollouts for every side, whether it waits for them or not, so that all bear the same load.
// It also returns the kubeconfig through which the side must reach the cluster.
func (t *trial) startCluster() (*kube.Cluster, string) {
	cluster := must(kube.Start(t.ctx, t.path("cluster")))
	t.cleanups = append(t.cleanups, cluster.ReportRollouts(t.ctx), cluster.Stop)
	if t.latency == 0 {
		return cluster, cluster.Kubeconfig
	}
	proxy := must(cluster.Proxy())
	proxy.Intercept(func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(t.latency)
		return false
	})
	return cluster, proxy.Kubeconfig
}

// distant adds 50 ms to each of a side's requests.
func distant(run func(*trial)) func(*trial) {
	return func(t *trial) {
		t.latency = 50 * time.Millisecond
		run(t)
	}
}

// stacks are initialized Terraform folders, in the order to apply them.
type stacks []*tfrun.Runner

func (t *trial) initialize(cli string, dirs ...string) (all stacks) {
	for _, dir := range dirs {
		runner := must(tfrun.New(cli, dir, t.path("home")))
		check(runner.Init(t.ctx))
		all = append(all, runner)
	}
	return all
}

func (t *trial) terraform(all stacks, args ...string) (commands []*exec.Cmd) {
	for _, runner := range all {
		commands = append(commands, runner.Command(t.ctx, append(args, "-no-color", "-input=false")...))
	}
	return commands
}

// measureTerraform records the size of the state too.
func (t *trial) measureTerraform(step string, all stacks, args ...string) {
	t.measure(step, t.terraform(all, args...)...)
	for _, runner := range all {
		t.samples[len(t.samples)-1].values[state] += float64(len(must(runner.State(t.ctx)))) / megabyte
	}
}

// countLive returns how many of the objects the cluster holds. It lists each kind, as a get for each is slow.
func countLive(cluster *kube.Cluster, objects []*unstructured.Unstructured) (count int) {
	kinds := map[string]bool{}
	for _, object := range objects {
		kind := object.GroupVersionKind()
		kinds[kind.Kind+"."+kind.Version+"."+kind.Group] = true
	}
	listing := must(cluster.Kubectl("get", strings.Join(slices.Sorted(maps.Keys(kinds)), ","),
		"--all-namespaces", "--no-headers",
		"-o", "custom-columns=KIND:.kind,NAMESPACE:.metadata.namespace,NAME:.metadata.name"))
	live := map[string]bool{}
	for line := range strings.Lines(listing) {
		live[strings.Join(strings.Fields(line), " ")] = true
	}
	for _, object := range objects {
		in := func(namespace string) bool { return live[object.GetKind()+" "+namespace+" "+object.GetName()] }
		if in(cmp.Or(object.GetNamespace(), "default")) || in("<none>") {
			count++
		}
	}
	return count
}

func (t *trial) expectApplied(cluster *kube.Cluster) {
	objects := t.objects()
	live := countLive(cluster, objects)
	expect(live == len(objects), "the cluster holds %d of the %d objects", live, len(objects))
}
