package kube

import (
	"context"
	"slices"
	"sync"
	"time"
)

var baseControllers = []string{
	"--controllers=namespace,garbagecollector,serviceaccount,ttl-after-finished," +
		"pvc-protection,pv-protection,clusterrole-aggregation",
}

// workloadControllers leaves out those for endpoints, so that the API server has no pod address to dial,
// and the one for node lifecycle, so that the node needs no heartbeat.
func (c *Cluster) workloadControllers() []string {
	return []string{
		"--controllers=deployment,replicaset,statefulset,daemonset,job,root-ca-cert-publisher",
		"--root-ca-file=" + c.credential("ca.crt"),
		"--concurrent-deployment-syncs=20", "--concurrent-replicaset-syncs=20", "--concurrent-statefulset-syncs=20",
		"--concurrent-daemonset-syncs=20", "--concurrent-job-syncs=20",
	}
}

// runControllers keeps a kube-controller-manager running until ctx ends.
// One exits if the API server goes away while it is starting.
func (c *Cluster) runControllers(ctx context.Context, log string, args []string) (stop func(), err error) {
	const tool = "kube-controller-manager"
	args = slices.Concat(args, []string{
		"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=2000", "--kube-api-burst=4000",
		// The API server refuses streaming lists, and the refusals would fill the log.
		"--feature-gates=WatchListClient=false",
	})
	process, err := c.spawnWithLog(log, tool, args...)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				process.Stop()
				return
			case <-time.After(time.Second):
			}
			if !process.Exited() {
				continue
			}
			next, err := c.spawnWithLog(log, tool, args...)
			if err != nil {
				c.logf("restart %s: %v", log, err)
				continue
			}
			process = next
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	c.onStop(stop)
	return stop, nil
}
