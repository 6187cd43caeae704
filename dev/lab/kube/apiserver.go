package kube

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fluxstack/fluxstack/dev/lab/proc"
)

// apiServer is the kube-apiserver that is running, and the arguments for the next.
type apiServer struct {
	args      []string
	restarted atomic.Bool

	mu      sync.Mutex
	process *proc.Process
}

func (c *Cluster) apiServerArgs(etcdURL, port string) []string {
	return []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + port,
		"--endpoint-reconciler-type=none",
		// Without this the server dials Service addresses for webhooks, and those are not on this machine.
		"--enable-aggregator-routing",
		// It needs progress reports that this etcd is too old to give, and watches would then fail at random.
		"--feature-gates=WatchList=false",
		// These keep an idle server and its etcd busy with measuring themselves.
		"--feature-gates=SizeBasedListCostEstimate=false,DetectCacheInconsistency=false",
		"--etcd-count-metric-poll-period=0", "--etcd-db-metric-poll-interval=0",
		"--tls-cert-file=" + c.path("server.crt"), "--tls-private-key-file=" + c.path("server.key"),
		"--client-ca-file=" + c.path("ca.crt"), "--token-auth-file=" + c.path("tokens.csv"),
		"--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-issuer=" + c.Host,
		"--service-account-key-file=" + c.path("server.key"), "--service-account-signing-key-file=" + c.path("server.key"),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--enable-priority-and-fairness=false", "--profiling=false",
	}
}

// RestartAPIServer kills the API server, and returns once a new one is ready with the same port and data.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	if c.owner != nil && c.alive.Err() == nil {
		return c.owner.RestartAPIServer(ctx)
	}
	c.server.restarted.Store(true)
	for attempt := 1; ; attempt++ {
		err := c.replaceAPIServer(ctx)
		if err == nil {
			return nil
		}
		log := proc.Tail(c.path("kube-apiserver.log"), 3)
		// While the port is free, the kernel can lend it to an outgoing connection.
		if attempt == 5 || !strings.Contains(log, portTaken) {
			return fmt.Errorf("restart the API server: %w\n%s", err, log)
		}
		time.Sleep(time.Second)
	}
}

// replaceAPIServer kills the one that is running, if any, and waits until a new one is ready.
func (c *Cluster) replaceAPIServer(ctx context.Context) error {
	process, err := c.spawnAPIServer()
	if err != nil {
		return err
	}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		err := c.await(ctx, process, c.Host+path)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) spawnAPIServer() (process *proc.Process, err error) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.alive.Err() != nil {
		return nil, errStopped
	}
	if c.server.process != nil {
		c.server.process.Stop()
	}
	c.server.process, err = c.spawn("kube-apiserver", c.server.args...)
	return c.server.process, err
}

func (c *Cluster) stopAPIServer() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.server.process != nil {
		c.server.process.Stop()
	}
}
