//go:build cluster

package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestARestartEndsWatchesAndKeepsDataAndControllers(t *testing.T) {
	c := labtest.Cluster(t)
	c.RunWorkloads(t.Context(), kube.Workloads{})
	proxy := startProxy(t, c)
	kubectl(t, c, "create configmap kept --from-literal=value=1")
	events := watchConfigMaps(t, c.Client)

	err := c.RestartAPIServer(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expectEnd(t, events)
	expectField(t, c, "configmap/kept", ".data.value", "1")
	kubectl(t, c, "get configmap/kept --kubeconfig="+proxy.Kubeconfig)
	kubectl(t, c, "create deployment web --image=web:1")
	kubectl(t, c, "rollout status deployment/web --timeout=90s")

	c.Stop()
	err = c.RestartAPIServer(t.Context())
	if err == nil {
		t.Error("a stopped cluster started an API server")
	}
}
