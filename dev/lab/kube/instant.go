package kube

import (
	"context"
	"encoding/json"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// ReportRollouts gives each Deployment, StatefulSet and DaemonSet the status of a finished rollout as soon as it is
// written, and makes no pods. It is for timing a client, in place of RunWorkloads.
func (c *Cluster) ReportRollouts(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, name := range []string{"deployments", "statefulsets", "daemonsets"} {
		resource := deployments.GroupVersion().WithResource(name)
		report := func(object any) {
			running.Go(func() { c.reportRollout(ctx, resource, object.(*unstructured.Unstructured)) })
		}
		informer := c.watchObjects(resource, "")
		// It fails only for an informer that has stopped.
		_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: report, UpdateFunc: func(_, object any) { report(object) },
		})
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (c *Cluster) reportRollout(ctx context.Context, resource schema.GroupVersionResource, workload *unstructured.Unstructured) {
	observed, _, _ := unstructured.NestedInt64(workload.Object, "status", "observedGeneration")
	if observed == workload.GetGeneration() {
		return
	}
	count, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
	status := map[string]any{"replicas": count, "updatedReplicas": count, "readyReplicas": count, "availableReplicas": count}
	switch workload.GetKind() {
	case "Deployment":
		status["conditions"] = []metav1.Condition{
			{Type: "Available", Status: "True"}, {Type: "Progressing", Status: "True", Reason: "NewReplicaSetAvailable"},
		}
	case "StatefulSet":
		status["currentReplicas"] = count
	default:
		status = map[string]any{
			"desiredNumberScheduled": 1, "currentNumberScheduled": 1, "updatedNumberScheduled": 1,
			"numberReady": 1, "numberAvailable": 1,
		}
	}
	status["observedGeneration"] = workload.GetGeneration()
	patch, _ := json.Marshal(map[string]any{"status": status}) // plain values only
	// A failure shows as a wait that runs out.
	_, _ = c.Client.Resource(resource).Namespace(workload.GetNamespace()).
		Patch(ctx, workload.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
}
