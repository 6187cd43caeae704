package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replicaSet is what was last written for a Deployment.
type replicaSet struct {
	name            string
	replicas, ready int64
}

// roll keeps the Deployment's newest ReplicaSet, which Helm's wait reads in place of the Deployment's status.
func (k *kubelet) roll(ctx context.Context, deployment *unstructured.Unstructured, ready bool) error {
	hash := templateHash(deployment)
	name := deployment.GetName()
	want := replicaSet{name: name[:min(len(name), 240)] + "-" + hash, replicas: count(deployment, "spec", "replicas")}
	if ready {
		want.ready = want.replicas
	}
	stored, _ := k.rolled.Load(deployment.GetUID())
	last, _ := stored.(replicaSet)
	if last == want {
		return nil
	}

	spec := deployment.DeepCopy().Object["spec"]
	labels := field(spec, "template", "metadata", "labels")
	for _, labels := range []any{labels, field(spec, "selector", "matchLabels")} {
		if labels, ok := labels.(fields); ok {
			labels["pod-template-hash"] = hash
		}
	}
	object := &unstructured.Unstructured{Object: fields{
		"apiVersion": "apps/v1",
		"kind":       "ReplicaSet",
		"metadata":   fields{"name": want.name, "labels": labels},
		"spec":       fields{"replicas": want.replicas, "selector": field(spec, "selector"), "template": field(spec, "template")},
	}}
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(deployment, deployment.GroupVersionKind())})

	client := k.cluster.Client.Resource(replicaSets).Namespace(deployment.GetNamespace())
	object, err := client.Apply(ctx, want.name, object, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	if err != nil {
		return err
	}
	object.SetResourceVersion("") // A conflict here would bring no event to retry on.
	err = k.setStatus(ctx, replicaSets, object, fields{
		"observedGeneration": object.GetGeneration(),
		"replicas":           want.replicas,
		"readyReplicas":      want.ready,
		"availableReplicas":  want.ready,
	})
	if err != nil {
		return err
	}
	if last.name != "" && last.name != want.name {
		if err := client.Delete(ctx, last.name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	k.rolled.Store(deployment.GetUID(), want)
	return nil
}
