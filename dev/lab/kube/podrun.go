package kube

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podRun works out the status and the warnings that a kubelet would write for a pod.
type podRun struct {
	pod      *corev1.Pod
	status   corev1.PodStatus
	warnings []warning
	now      metav1.Time

	// blocked says that a container cannot start, and crashed that one exits 1.
	blocked, crashed   bool
	initialized, ready bool
}

func newPodRun(pod *corev1.Pod) *podRun {
	r := &podRun{pod: pod, status: *pod.Status.DeepCopy(), now: metav1.Now().Rfc3339Copy()}
	r.status.ObservedGeneration = pod.Generation
	if r.status.StartTime == nil {
		r.status.StartTime = &r.now
	}
	return r
}

// start takes the containers as far as they can go, short of being ready.
func (r *podRun) start(absent []need) {
	for _, need := range absent {
		// What is mounted stays mounted.
		if need.volume != "" && !r.anyHasRun() {
			message := fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", need.volume, need.notFound())
			r.warnings = append(r.warnings, warning{reason: "FailedMount", message: message})
			r.blocked = true
		}
	}

	r.status.InitContainerStatuses = nil
	for _, spec := range r.pod.Spec.InitContainers {
		container := r.container(spec, "initContainers", r.pod.Status.InitContainerStatuses)
		if r.blocked || r.crashed {
			container.awaitTurn()
		} else {
			container.start(absent)
			container.initialize()
		}
		r.status.InitContainerStatuses = append(r.status.InitContainerStatuses, container.status)
	}
	mayStart := !r.blocked && !r.crashed
	r.initialized = mayStart || len(r.pod.Spec.InitContainers) == 0

	r.status.ContainerStatuses = nil
	for _, spec := range r.pod.Spec.Containers {
		container := r.container(spec, "containers", r.pod.Status.ContainerStatuses)
		if mayStart {
			container.start(absent)
		} else {
			container.awaitTurn()
		}
		r.status.ContainerStatuses = append(r.status.ContainerStatuses, container.status)
	}
	if mayStart && !r.blocked {
		r.status.Phase = corev1.PodRunning
	}
	// One container's trouble does not make the others unready.
	if r.blocked || r.crashed {
		r.readyRunningContainers()
	}
}

func (r *podRun) anyHasRun() bool {
	return slices.ContainsFunc(slices.Concat(r.pod.Status.InitContainerStatuses, r.pod.Status.ContainerStatuses), hasRun)
}

func (r *podRun) readyRunningContainers() {
	for i := range r.status.ContainerStatuses {
		container := &r.status.ContainerStatuses[i]
		container.Ready = container.State.Running != nil
	}
}

func (r *podRun) becomeReady() {
	r.ready = true
	r.readyRunningContainers()
}

// finish ends the pod. The containers that still run exit with the given code.
func (r *podRun) finish(phase corev1.PodPhase, exitCode int32) {
	r.status.Phase = phase
	for _, containers := range [][]corev1.ContainerStatus{r.status.InitContainerStatuses, r.status.ContainerStatuses} {
		for i := range containers {
			container := &containers[i]
			if container.State.Running == nil {
				continue
			}
			container.State = exited(exitCode, container.State.Running.StartedAt, r.now)
			container.Ready = false
			container.Started = new(false)
		}
	}
}

func (r *podRun) result() corev1.PodStatus {
	notReady := "ContainersNotReady"
	switch r.status.Phase {
	case corev1.PodSucceeded:
		notReady = "PodCompleted"
	case corev1.PodFailed:
		notReady = "PodFailed"
	}
	r.setCondition(corev1.PodScheduled, true, "")
	r.setCondition(corev1.PodInitialized, r.initialized || r.wasInitialized(), "ContainersNotInitialized")
	r.setCondition(corev1.ContainersReady, r.ready, notReady)
	r.setCondition(corev1.PodReady, r.ready, notReady)
	return r.status
}

func (r *podRun) wasInitialized() bool {
	return slices.ContainsFunc(r.pod.Status.ContainerStatuses, hasRun)
}

// setCondition keeps the time of a condition that has not changed, since minReadySeconds counts from it.
func (r *podRun) setCondition(kind corev1.PodConditionType, holds bool, reasonIfNot string) {
	next := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: r.now}
	if !holds {
		next.Status = corev1.ConditionFalse
		next.Reason = reasonIfNot
	}
	i := slices.IndexFunc(r.status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		r.status.Conditions = append(r.status.Conditions, next)
		return
	}
	if last := r.status.Conditions[i]; last.Status == next.Status {
		next.LastTransitionTime = last.LastTransitionTime
	}
	r.status.Conditions[i] = next
}
