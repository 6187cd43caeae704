package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const nodeName = "lab"

// registerNode gives the node no address, so that the API server has no kubelet to dial.
func (c *Cluster) registerNode(ctx context.Context) error {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{
			corev1.LabelHostname:   nodeName,
			corev1.LabelOSStable:   "linux",
			corev1.LabelArchStable: "amd64",
		}},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastTransitionTime: metav1.Now(),
		}}},
	}
	err := c.core.Post().Resource("nodes").Body(node).Do(ctx).Error()
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	// The API server taints a new node as not ready, and the controller that lifts the taint does not run.
	untaint := []byte(`{"spec":{"taints":null}}`)
	return c.core.Patch(types.MergePatchType).Resource("nodes").Name(nodeName).Body(untaint).Do(ctx).Error()
}

// bind stands in for the scheduler. Every pod fits, so that replicas that avoid each other run on one node.
func (c *Cluster) bind(ctx context.Context, pod *corev1.Pod) error {
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
	}
	return c.core.Post().Namespace(pod.Namespace).Resource(pods.Resource).Name(pod.Name).
		SubResource("binding").Body(binding).Do(ctx).Error()
}
