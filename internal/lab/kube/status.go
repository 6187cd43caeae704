package kube

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// fields is part of an unstructured object. Its numbers are int64.
type fields = map[string]any

const fieldManager = "lab-kubelet"

func field(value any, path ...string) any {
	for _, name := range path {
		parent, _ := value.(fields)
		value = parent[name]
	}
	return value
}

func count(object *unstructured.Unstructured, path ...string) int64 {
	n, _ := field(object.Object, path...).(int64)
	return n
}

// created serves for every time in a status, so that writing one twice changes nothing.
func created(object *unstructured.Unstructured) string {
	return object.GetCreationTimestamp().UTC().Format(time.RFC3339)
}

func condition(object *unstructured.Unstructured, kind string, holds bool, reason string) fields {
	status := "False"
	if holds {
		status = "True"
	}
	return fields{"type": kind, "status": status, "reason": reason, "lastTransitionTime": created(object)}
}

func templateHash(object *unstructured.Unstructured) string {
	template, _ := json.Marshal(field(object.Object, "spec", "template")) // It came from JSON.
	hash := fnv.New32a()
	hash.Write(template)
	return fmt.Sprintf("%08x", hash.Sum32())
}

// rollout returns how many of want pods are of the new template, and how many
// are available. Until it is ready, the pods that were available still are.
func rollout(want, wereAvailable int64, ready bool) (updated, available int64) {
	if ready {
		return want, want
	}
	return 0, min(want, wereAvailable)
}

func deploymentStatus(object *unstructured.Unstructured, ready bool) fields {
	want := count(object, "spec", "replicas")
	updated, available := rollout(want, count(object, "status", "availableReplicas"), ready)
	availability, progress := "MinimumReplicasAvailable", "NewReplicaSetAvailable"
	if available < want {
		availability = "MinimumReplicasUnavailable"
	}
	if !ready {
		progress = "ReplicaSetUpdated"
	}
	return fields{
		"observedGeneration":  object.GetGeneration(),
		"replicas":            available,
		"updatedReplicas":     updated,
		"readyReplicas":       available,
		"availableReplicas":   available,
		"unavailableReplicas": want - available,
		"conditions": []any{
			condition(object, "Available", available == want, availability),
			condition(object, "Progressing", true, progress),
		},
	}
}

func statefulSetStatus(object *unstructured.Unstructured, ready bool) fields {
	updated, available := rollout(count(object, "spec", "replicas"), count(object, "status", "availableReplicas"), ready)
	revision := object.GetName() + "-" + templateHash(object)
	status := fields{
		"observedGeneration": object.GetGeneration(),
		"replicas":           available,
		"currentReplicas":    available,
		"updatedReplicas":    updated,
		"readyReplicas":      available,
		"availableReplicas":  available,
		"updateRevision":     revision,
	}
	if ready || field(object.Object, "status", "currentRevision") == nil {
		status["currentRevision"] = revision
	}
	return status
}

func daemonSetStatus(object *unstructured.Unstructured, ready bool) fields {
	const nodes = int64(1)
	updated, available := rollout(nodes, count(object, "status", "numberAvailable"), ready)
	return fields{
		"observedGeneration":     object.GetGeneration(),
		"desiredNumberScheduled": nodes,
		"currentNumberScheduled": available,
		"updatedNumberScheduled": updated,
		"numberReady":            available,
		"numberAvailable":        available,
		"numberUnavailable":      nodes - available,
	}
}

// jobPending is false once a Job has a condition, so a test can fail one itself.
func jobPending(object *unstructured.Unstructured) bool {
	return field(object.Object, "status", "conditions") == nil && field(object.Object, "spec", "suspend") != true
}

func jobStatus(object *unstructured.Unstructured, ready bool) fields {
	if !ready {
		return fields{"startTime": created(object), "active": int64(1)}
	}
	completions := int64(1)
	if n, ok := field(object.Object, "spec", "completions").(int64); ok {
		completions = n
	}
	// ttlSecondsAfterFinished counts from the condition's time, so this one is real.
	now := time.Now().UTC().Format(time.RFC3339)
	complete := condition(object, "Complete", true, "CompletionsReached")
	complete["lastTransitionTime"] = now
	status := fields{
		"startTime":      created(object),
		"completionTime": now,
		"active":         int64(0),
		"succeeded":      completions,
		"conditions":     []any{condition(object, "SuccessCriteriaMet", true, "CompletionsReached"), complete},
	}
	if field(object.Object, "spec", "completionMode") == "Indexed" && completions > 0 {
		status["completedIndexes"] = "0"
		if completions > 1 {
			status["completedIndexes"] = fmt.Sprintf("0-%d", completions-1)
		}
	}
	return status
}

func claimStatus(object *unstructured.Unstructured, ready bool) fields {
	if !ready {
		return nil
	}
	return fields{
		"phase":       "Bound",
		"accessModes": field(object.Object, "spec", "accessModes"),
		"capacity":    field(object.Object, "spec", "resources", "requests"),
	}
}

func loadBalancerStatus(ready bool) fields {
	if !ready {
		return nil
	}
	return fields{"loadBalancer": fields{"ingress": []any{fields{"ip": "127.0.0.1"}}}}
}
