//go:build cluster

package kube_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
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

const waitingReason = ".status.containerStatuses[0].state.waiting.reason"

func awaitField(t *testing.T, c *kube.Cluster, object, path, want string) {
	t.Helper()
	kubectl(t, c, fmt.Sprintf("wait %s --for=jsonpath={%s}=%s --timeout=60s", object, path, want))
}

func expectField(t *testing.T, c *kube.Cluster, object, path, want string) {
	t.Helper()
	got := kubectl(t, c, fmt.Sprintf("get %s -o jsonpath={%s}", object, path))
	if got != want {
		t.Errorf("%s has %s = %q, want %q", object, path, got, want)
	}
}

// expectWarning takes the start of "REASON: MESSAGE".
func expectWarning(t *testing.T, c *kube.Cluster, pod, want string) {
	t.Helper()
	got, err := c.Kubectl("get", "events", "--field-selector=type=Warning,involvedObject.name="+pod,
		"-o", `jsonpath={range .items[*]}{.reason}: {.message}{"\n"}{end}`)
	if err != nil || !strings.Contains(got, want) {
		t.Errorf("the warnings of %s are %q (%v), want %q", pod, got, err, want)
	}
}

func TestWorkloadsBecomeReadyOnlyWhenTheirPodsCouldStart(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	var hold atomic.Bool
	c.RunWorkloads(t.Context(), kube.Workloads{
		Hold: func(*corev1.Pod) bool { return hold.Load() },
		OnJob: func(*corev1.Pod) {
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
      nodeSelector: {kubernetes.io/os: linux}
      containers:
      - name: web
        image: web:1
        envFrom: [{secretRef: {name: made-by-job}}, {configMapRef: {name: absent, optional: true}}]
`, kind))
	}
	kubectl(t, c, "wait deployment/web --for=condition=Available=False")
	kubectl(t, c, "wait pod/web-0 --for=create")
	awaitField(t, c, "pod/web-0", waitingReason, "CreateContainerConfigError")
	expectWarning(t, c, "web-0", `Failed: Error: secret "made-by-job" not found`)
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
	awaitField(t, c, "deployment/web", ".status.updatedReplicas", "1")
	awaitField(t, c, "deployment/web", ".status.replicas", "2")
	_, err := c.Kubectl("rollout", "status", "deployment/web", "--timeout=1s")
	if err == nil {
		t.Error("a held rollout finished")
	}
	expectField(t, c, "deployment/web", ".status.availableReplicas", "1")
	hold.Store(false)
	kubectl(t, c, "set image statefulset/web daemonset/web web=web:2")
	kubectl(t, c, "rollout status deployment/web statefulset/web daemonset/web --timeout=30s")

	kubectl(t, c, "delete deployment/web statefulset/web daemonset/web job/setup --cascade=foreground --timeout=60s")
	if left := kubectl(t, c, "get pods,endpointslices -o name"); left != "" {
		t.Errorf("want no pods and no endpoints, got %s", left)
	}

	for _, absent := range [][2]string{{"v1", "Secret"}, {"v1", "Unknown"}, {"example.com/v1", "Unknown"}} {
		if object, err := c.Get(absent[0], absent[1], "default", "web"); object != nil || err != nil {
			t.Errorf("Get(%v) = %v, %v", absent, object, err)
		}
	}
}

func TestAPodNeedsItsVolumesToStartButNotToGoOn(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	c.RunWorkloads(t.Context(), kube.Workloads{})
	apply(t, c, `
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: "web:1"}]
  volumes: [{name: settings, configMap: {name: late}}, {name: ca, configMap: {name: kube-root-ca.crt}}]
`)
	awaitField(t, c, "pod/web", waitingReason, "ContainerCreating")
	expectWarning(t, c, "web", `FailedMount: MountVolume.SetUp failed for volume "settings" : configmap "late" not found`)
	kubectl(t, c, "create configmap late")
	kubectl(t, c, "wait pod/web --for=condition=Ready")

	kubectl(t, c, "delete configmap late")
	kubectl(t, c, "set image pod/web web=web:2")
	awaitField(t, c, "pod/web", ".status.containerStatuses[0].image", "web:2")
	expectField(t, c, "pod/web", ".status.containerStatuses[0].ready", "true")
}

func TestAnImagesTagMakesItsContainerFail(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	c.RunWorkloads(t.Context(), kube.Workloads{
		OnJob: func(pod *corev1.Pod) { t.Errorf("OnJob was called for %s", pod.Name) },
	})
	kubectl(t, c, "run missing --image=web:missing")
	kubectl(t, c, "run looping --image=web:crash")
	kubectl(t, c, "run once --image=web:crash --restart=Never")
	apply(t, c, `
apiVersion: v1
kind: Pod
metadata: {name: init}
spec:
  initContainers: [{name: first, image: "web:1"}, {name: second, image: "web:crash"}]
  containers: [{name: web, image: "web:1"}]
`)
	for _, policy := range []string{"Never", "OnFailure"} {
		apply(t, c, fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata: {name: %s}
spec: {backoffLimit: 0, template: {spec: {restartPolicy: %s, containers: [{name: run, image: "run:crash"}]}}}
`, strings.ToLower(policy), policy))
	}

	awaitField(t, c, "pod/missing", waitingReason, "ImagePullBackOff")
	expectWarning(t, c, "missing", `Failed: Failed to pull image "web:missing"`)
	awaitField(t, c, "pod/looping", waitingReason, "CrashLoopBackOff")
	expectField(t, c, "pod/looping", ".status.containerStatuses[0].lastState.terminated.exitCode", "1")
	expectWarning(t, c, "looping", "BackOff: Back-off restarting failed container")
	awaitField(t, c, "pod/once", ".status.phase", "Failed")
	expectField(t, c, "pod/once", ".status.containerStatuses[0].state.terminated.exitCode", "1")
	awaitField(t, c, "pod/init", waitingReason, "PodInitializing")
	expectField(t, c, "pod/init", ".status.initContainerStatuses[*].state.*.reason", "Completed CrashLoopBackOff")
	kubectl(t, c, "wait job/never job/onfailure --for=condition=Failed")
}

func TestOnJobRunsOnceForEachPodAfterItsHold(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	var released atomic.Bool
	var runs atomic.Int32
	c.RunWorkloads(t.Context(), kube.Workloads{
		Hold:  func(*corev1.Pod) bool { return !released.Load() },
		OnJob: func(*corev1.Pod) { runs.Add(1) },
	})
	apply(t, c, `
apiVersion: batch/v1
kind: Job
metadata: {name: thrice}
spec: {completions: 3, parallelism: 3, template: {spec: {restartPolicy: Never, containers: [{name: run, image: run}]}}}
`)
	awaitField(t, c, "job/thrice", ".status.active", "3")
	awaitField(t, c, "pods --all", ".status.phase", "Running")
	if runs.Load() != 0 {
		t.Errorf("OnJob ran %d times for held pods", runs.Load())
	}
	released.Store(true)
	kubectl(t, c, "wait job/thrice --for=condition=Complete")
	if runs.Load() != 3 {
		t.Errorf("OnJob ran %d times for 3 pods", runs.Load())
	}
}
