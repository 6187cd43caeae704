//go:build cluster

package kube_test

import (
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestStopEndsAKubectlThatIsStillWaiting(t *testing.T) {
	cluster := labtest.Cluster(t)
	ended := make(chan error, 1)
	go func() {
		_, err := cluster.Kubectl("get", "namespaces", "--watch")
		ended <- err
	}()
	time.Sleep(time.Second)
	cluster.Stop()
	// Left alone, a watch ends without an error when the server goes.
	if err := <-ended; err == nil {
		t.Error("kubectl outlived the cluster")
	}
}
