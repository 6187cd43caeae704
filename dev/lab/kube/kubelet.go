package kube

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// syncPod takes a pod one step on. The watch brings it back for the next.
func (s *standIn) syncPod(ctx context.Context, item ref, pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return s.finishDeletion(ctx, pod)
	case finished(pod) || len(pod.Spec.SchedulingGates) > 0:
		return nil
	case pod.Spec.NodeName == "":
		return s.cluster.bind(ctx, pod)
	}

	run := newPodRun(pod)
	run.start(s.absent(item, podNeeds(pod)))
	switch {
	case run.crashed && pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		run.finish(corev1.PodFailed, 0)
	case run.crashed:
		s.queue.AddAfter(item, time.Second) // The restart count goes on rising.
	case run.blocked:
	case s.held(pod):
		s.queue.AddAfter(item, recheck)
	case ownedByJob(pod):
		s.runJob(pod)
		run.finish(corev1.PodSucceeded, 0)
	default:
		run.becomeReady()
	}
	return s.report(ctx, run)
}

func (s *standIn) held(pod *corev1.Pod) bool {
	return s.Hold != nil && !isReady(pod) && s.Hold(pod)
}

func (s *standIn) runJob(pod *corev1.Pod) {
	if s.OnJob == nil {
		return
	}
	_, ran := s.ranJobs.LoadOrStore(pod.UID, true)
	if !ran {
		s.OnJob(pod)
	}
}

// report writes the events first, so that whoever sees the status finds them.
func (s *standIn) report(ctx context.Context, run *podRun) error {
	pod := *run.pod
	pod.Status = run.result()
	if equality.Semantic.DeepEqual(pod.Status, run.pod.Status) {
		return nil
	}
	for _, warning := range run.warnings {
		err := s.cluster.warn(ctx, &pod, warning)
		if err != nil {
			return err
		}
	}
	return s.cluster.updateStatus(ctx, pods, &pod)
}

func (s *standIn) finishDeletion(ctx context.Context, pod *corev1.Pod) error {
	// A finalizer keeps the pod in sight, and the Job controller waits for it to end.
	if len(pod.Finalizers) > 0 && !finished(pod) {
		const terminated = 143
		run := newPodRun(pod)
		run.finish(corev1.PodFailed, terminated)
		return s.report(ctx, run)
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	// A StatefulSet's next pod has the same name.
	options := metav1.NewPreconditionDeleteOptions(string(pod.UID))
	options.GracePeriodSeconds = new(int64(0))
	return s.cluster.core.Delete().Namespace(pod.Namespace).Resource(pods.Resource).Name(pod.Name).
		Body(options).Do(ctx).Error()
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

func ownedByJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.APIVersion == "batch/v1" && owner.Kind == "Job"
}
