package kube

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Workloads steers RunWorkloads. Its functions are called from several goroutines, and must not change the pod.
//
// Images steer it too. A container with the tag "missing" waits in ImagePullBackOff. One with the tag "crash"
// exits 1, which fails a pod whose restartPolicy is Never and puts any other in CrashLoopBackOff.
type Workloads struct {
	// Hold keeps a pod running but not ready, and a Job's pod from succeeding, for as long as it returns true.
	// It is asked again about every 200 ms, but not about a pod that is ready: an old pod outlasts a held rollout.
	Hold func(pod *corev1.Pod) bool
	// OnJob is called once for each pod of a Job, just before it succeeds, to do what its containers would.
	OnJob func(pod *corev1.Pod)
}

// RunWorkloads runs Kubernetes' own workload controllers, and stands in for a node. A pod starts only
// once what it needs exists, so that a mistake in ordering hangs here as it would on a real cluster.
//
// It returns once the controllers are at work, so that no benchmark times their start. Logs shows a failure to start.
func (c *Cluster) RunWorkloads(ctx context.Context, options Workloads) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { newStandIn(c, options).run(ctx) })
	stopStandIn := func() {
		cancel()
		running.Wait()
	}
	c.onStop(stopStandIn)

	stopControllers, err := c.runControllers(ctx, "workload-controllers", c.workloadControllers())
	if err != nil {
		c.logf("start the workload controllers: %v", err)
		return stopStandIn
	}
	err = c.awaitWorkloadControllers(ctx)
	if err != nil {
		c.logf("wait for the workload controllers: %v", err)
	}
	return func() {
		stopStandIn()
		stopControllers()
	}
}

// awaitWorkloadControllers waits for the node, and for the first thing that each controller manager makes.
func (c *Cluster) awaitWorkloadControllers(ctx context.Context) error {
	signs := []string{
		"/api/v1/nodes/" + nodeName,
		"/api/v1/namespaces/default/serviceaccounts/default",
		"/api/v1/namespaces/default/configmaps/" + rootCA,
	}
	started := func(ctx context.Context) (bool, error) {
		for _, path := range signs {
			err := c.core.Get().AbsPath(path).Do(ctx).Error()
			if err != nil {
				return false, nil
			}
		}
		return true, nil
	}
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, started)
}
