package kube

import (
	"context"
	"fmt"
	"hash/fnv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// warning is an event about a pod, or about the container at fieldPath.
type warning struct{ reason, message, fieldPath string }

// warn names the event after its content, so that it is written once.
func (c *Cluster) warn(ctx context.Context, pod *corev1.Pod, w warning) error {
	hash := fnv.New64a()
	fmt.Fprint(hash, pod.UID, w)
	prefix := strings.TrimRight(pod.Name[:min(len(pod.Name), 200)], ".-")
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", prefix, hash.Sum64())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, FieldPath: w.fieldPath,
		},
		Type:                corev1.EventTypeWarning,
		Reason:              w.reason,
		Message:             w.message,
		Source:              corev1.EventSource{Component: "kubelet", Host: nodeName},
		ReportingController: "kubelet",
		ReportingInstance:   nodeName,
		FirstTimestamp:      now,
		LastTimestamp:       now,
		Count:               1,
	}
	err := c.core.Post().Namespace(pod.Namespace).Resource("events").Body(event).Do(ctx).Error()
	if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}
