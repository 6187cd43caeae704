package kube

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// containerRun works out one container's part of a podRun.
type containerRun struct {
	run          *podRun
	spec         corev1.Container
	fieldPath    string
	last, status corev1.ContainerStatus
}

// container takes the name of the field that lists spec, and the statuses last written for that list.
func (r *podRun) container(spec corev1.Container, field string, last []corev1.ContainerStatus) *containerRun {
	c := &containerRun{
		run:       r,
		spec:      spec,
		fieldPath: fmt.Sprintf("spec.%s{%s}", field, spec.Name),
		status:    corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false)},
	}
	for _, status := range last {
		if status.Name == spec.Name {
			c.last = status
		}
	}
	c.status.RestartCount = c.last.RestartCount
	return c
}

// awaitTurn is for a container that waits for the pod's volumes or for an init container.
func (c *containerRun) awaitTurn() {
	if len(c.run.pod.Spec.InitContainers) > 0 {
		c.wait("PodInitializing", "")
		return
	}
	c.wait("ContainerCreating", "")
}

func (c *containerRun) start(absent []need) {
	unmet := slices.IndexFunc(absent, func(n need) bool { return n.container == c.spec.Name })
	switch {
	case hasTag(c.spec.Image, "missing"):
		backOff := fmt.Sprintf("Back-off pulling image %q", c.spec.Image)
		c.run.blocked = true
		c.wait("ImagePullBackOff", backOff)
		c.warn("Failed", fmt.Sprintf("Failed to pull image %q: not found", c.spec.Image))
		c.warn("Failed", "Error: ImagePullBackOff")
	case unmet >= 0 && !hasRun(c.last): // The environment is read once.
		c.run.blocked = true
		c.wait("CreateContainerConfigError", absent[unmet].notFound())
		c.warn("Failed", "Error: "+absent[unmet].notFound())
	case hasTag(c.spec.Image, "crash"):
		c.crash()
	default:
		c.status.Started = new(true)
		c.status.State.Running = c.last.State.Running
		if c.status.State.Running == nil {
			c.status.State.Running = &corev1.ContainerStateRunning{StartedAt: c.run.now}
		}
	}
}

// initialize completes an init container that has started, unless it is a sidecar.
func (c *containerRun) initialize() {
	if c.status.State.Running == nil {
		return
	}
	c.status.Ready = true
	if policy := c.spec.RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
		return
	}
	c.status.Started = new(false)
	c.status.State = c.last.State
	if c.status.State.Terminated == nil {
		c.status.State = exited(0, c.run.now, c.run.now)
	}
}

func (c *containerRun) crash() {
	pod := c.run.pod
	c.run.crashed = true
	if pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
		c.status.State = exited(1, c.run.now, c.run.now)
		return
	}
	// The delay doubles from one second, not a kubelet's ten, so that a Job soon reaches its backoffLimit.
	seconds := max(0, c.run.now.Unix()-c.run.status.StartTime.Unix())
	restarts := bits.Len64(uint64(seconds + 1))
	c.status.RestartCount = int32(restarts)
	c.status.LastTerminationState = c.last.LastTerminationState
	if c.status.RestartCount != c.last.RestartCount || c.status.LastTerminationState.Terminated == nil {
		c.status.LastTerminationState = exited(1, c.run.now, c.run.now)
	}
	podName := fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID)
	c.wait("CrashLoopBackOff",
		fmt.Sprintf("back-off %ds restarting failed container=%s pod=%s", 1<<(restarts-1), c.spec.Name, podName))
	c.warn("BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.spec.Name, podName))
}

func (c *containerRun) wait(reason, message string) {
	c.status.State.Waiting = &corev1.ContainerStateWaiting{Reason: reason, Message: message}
}

func (c *containerRun) warn(reason, message string) {
	c.run.warnings = append(c.run.warnings, warning{reason: reason, message: message, fieldPath: c.fieldPath})
}

func exited(code int32, started, finished metav1.Time) corev1.ContainerState {
	state := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error", StartedAt: started, FinishedAt: finished}
	if code == 0 {
		state.Reason = "Completed"
	}
	return corev1.ContainerState{Terminated: state}
}

func hasRun(status corev1.ContainerStatus) bool {
	return status.State.Running != nil || status.State.Terminated != nil || status.RestartCount > 0
}

func hasTag(image, tag string) bool {
	name, _, _ := strings.Cut(image, "@")
	return strings.HasSuffix(name, ":"+tag)
}
