package ready

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

const explainTimeout = 10 * time.Second

// explain lists what an engineer would look up next. What cannot be read is left out, as the wait has failed anyway.
func explain(ctx context.Context, client *api.Client, object *api.Object) (lines []string) {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	for _, condition := range kube.Map(object.Object).Maps("status", "conditions") {
		lines = append(lines, sentence("Condition "+condition.String("type")+"="+condition.String("status"), condition))
	}
	subjects := []*api.Object{object}
	if pod := troubledPod(ctx, client, object); pod != nil {
		lines = append(lines, fmt.Sprintf("Pod %s: %s", pod.GetName(), podState(pod.Object)))
		subjects = []*api.Object{pod, object}
	}
	for _, subject := range subjects {
		if event := lastEvent(ctx, client, subject); event != nil {
			return append(lines, sentence("Last event", event))
		}
	}
	return lines
}

// sentence joins a lead to the reason and the message of a condition, an event or a container's state.
func sentence(lead string, report kube.Map) string {
	parts := []string{lead, report.String("reason"), strings.TrimSpace(report.String("message"))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func coreKind(kind, namespace string) api.Ref {
	return api.Ref{ID: kube.GroupKind{Kind: kind}.Named(namespace, ""), APIVersion: "v1"}
}

// troubledPod returns the newest of a workload's pods that is not ready.
func troubledPod(ctx context.Context, client *api.Client, workload *api.Object) *api.Object {
	if kindOf(workload) == kube.Pod {
		return workload
	}
	written := kube.Map(workload.Object).Map("spec", "selector")
	var selector metav1.LabelSelector
	if !kindOf(workload).RunsPods() || runtime.DefaultUnstructuredConverter.FromUnstructured(written, &selector) != nil {
		return nil
	}
	selected := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)}
	pods, _ := client.List(ctx, coreKind("Pod", workload.GetNamespace()), selected)
	isReady := func(pod api.Object) bool { return conditionOf(pod.Object, "Ready").String("status") == "True" }
	pods = slices.DeleteFunc(pods, isReady)
	if len(pods) == 0 {
		return nil
	}
	byAge := func(a, b api.Object) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) }
	return new(slices.MaxFunc(pods, byAge))
}

func podState(pod kube.Map) string {
	containers := slices.Concat(pod.Maps("status", "initContainerStatuses"), pod.Maps("status", "containerStatuses"))
	for _, container := range containers {
		name := "container " + container.String("name")
		if waiting := container.Map("state", "waiting"); waiting != nil {
			return sentence(name+" is waiting", waiting)
		}
		if ended := container.Map("state", "terminated"); ended != nil && ended["exitCode"] != int64(0) {
			return sentence(fmt.Sprintf("%s exited with code %v", name, ended["exitCode"]), ended)
		}
	}
	phase := pod.String("status", "phase")
	if scheduled := conditionOf(pod, "PodScheduled"); scheduled.String("status") == "False" {
		return sentence(phase, scheduled)
	}
	return sentence(phase, conditionOf(pod, "Ready"))
}

// lastEvent prefers a warning, which is often followed by a routine event.
func lastEvent(ctx context.Context, client *api.Client, subject *api.Object) kube.Map {
	about := metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(subject.GetUID())}
	events, _ := client.List(ctx, coreKind("Event", subject.GetNamespace()), about)
	if len(events) == 0 {
		return nil
	}
	rank := func(event kube.Map) string {
		// Warning sorts after Normal, and times sort as text.
		return event.String("type") + cmp.Or(event.String("lastTimestamp"), event.String("eventTime"))
	}
	byRank := func(a, b api.Object) int { return strings.Compare(rank(a.Object), rank(b.Object)) }
	return slices.MaxFunc(events, byRank).Object
}
