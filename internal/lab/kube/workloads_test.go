package kube_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/internal/lab/kube"
	"github.com/fluxstack/fluxstack/internal/lab/labtest"
)

func kubectl(t *testing.T, c *kube.Cluster, args string) string {
	t.Helper()
	out, err := c.Kubectl(strings.Fields(args)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func apply(t *testing.T, c *kube.Cluster, manifests string) {
	t.Helper()
	if _, err := c.KubectlInput(manifests, "apply", "--server-side", "-f", "-"); err != nil {
		t.Fatal(err)
	}
}

func TestWorkloadsBecomeReadyOnlyWhenTheirPodsCouldStart(t *testing.T) {
	c := labtest.Cluster(t)
	var hold atomic.Bool
	c.RunWorkloads(t.Context(), kube.Workloads{
		Hold: func(*unstructured.Unstructured) bool { return hold.Load() },
		OnJob: func(*unstructured.Unstructured) {
			if _, err := c.Kubectl("create", "secret", "generic", "made-by-job"); err != nil {
				t.Error(err)
			}
		},
	})

	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		apply(t, c, fmt.Sprintf(`
apiVersion: apps/v1
kind: %s
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web:1
        envFrom: [{secretRef: {name: made-by-job}}, {configMapRef: {name: absent, optional: true}}]
`, kind))
	}
	kubectl(t, c, "wait deployment/web --for=condition=Available=False")
	kubectl(t, c, "wait serviceaccount/default --for=create")
	kubectl(t, c, "wait deployment/web --for=condition=Available=False --timeout=0")

	apply(t, c, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, ports: [{port: 80}]}
`)
	kubectl(t, c, "create job setup --image=setup")
	kubectl(t, c, "wait job/setup --for=condition=Complete")
	kubectl(t, c, "wait pvc/data --for=jsonpath={.status.phase}=Bound")
	kubectl(t, c, "wait service/web --for=jsonpath={.status.loadBalancer.ingress}")
	kubectl(t, c, "rollout status deployment/web statefulset/web daemonset/web --timeout=30s")

	hold.Store(true)
	kubectl(t, c, "set image deployment/web web=web:2")
	kubectl(t, c, "wait deployment/web --for=jsonpath={.status.observedGeneration}=2")
	if got := kubectl(t, c, "get deployment/web -o jsonpath={.status.availableReplicas}/{.status.updatedReplicas}"); got != "1/" {
		t.Errorf("available/updated while held = %q, want the old pod alone", got)
	}
	hold.Store(false)
	kubectl(t, c, "rollout status deployment/web --timeout=30s")

	for _, absent := range [][2]string{{"v1", "Secret"}, {"v1", "Unknown"}, {"example.com/v1", "Unknown"}} {
		if object, err := c.Get(absent[0], absent[1], "default", "web"); object != nil || err != nil {
			t.Errorf("Get(%v) = %v, %v", absent, object, err)
		}
	}
}
