package kubectl

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func workload(kind kube.GroupKind, body kube.Map) *engine.Object {
	return &engine.Object{Object: apply.Object{Object: kube.Object{ID: kind.Named("a", "web"), Body: body}}}
}

// finished matches as the provider does: against the printed form of the live object, decoded from JSON.
func finished(t *testing.T, kind kube.GroupKind, spec string, generation int, status string) bool {
	text := fmt.Sprintf("{metadata: {creationTimestamp: now, generation: %d, name: web}, spec: {%s}, status: {%s}}",
		generation, spec, status)
	documents, err := yamldoc.Parse("live", text, yamldoc.Options{})
	testkit.OK(t, err)
	var live map[string]any
	testkit.OK(t, yaml.Unmarshal([]byte(text), &live))
	for _, field := range waitFor(workload(kind, documents[0].Data.(map[string]any))).Fields {
		subject := live[field.Key]
		if field.Key == "[0]" {
			subject = live
		}
		if !regexp.MustCompile(field.Value).MatchString(fmt.Sprintf("%v", subject)) {
			return false
		}
	}
	return true
}

func deploymentStatus(observed, all, updated, ready int, reason string) string {
	status := fmt.Sprintf("observedGeneration: %d, conditions: [{reason: %s, status: 'True', type: Progressing}]", observed,
		reason)
	for name, count := range map[string]int{"replicas": all, "updatedReplicas": updated, "readyReplicas": ready,
		"availableReplicas": ready, "unavailableReplicas": all - ready} {
		if count > 0 {
			status += fmt.Sprintf(", %s: %d", name, count)
		}
	}
	return status
}

func TestADeploymentIsFinishedOnlyOnceItsNewPodsAreAvailable(t *testing.T) {
	const done, busy = "NewReplicaSetAvailable", "ReplicaSetUpdated"
	for _, spec := range []string{"replicas: 3", ""} {
		for status, want := range map[string]bool{
			deploymentStatus(12, 3, 3, 3, done):                              true,
			deploymentStatus(12, 3, 3, 3, done) + ", terminatingReplicas: 1": true,
			deploymentStatus(11, 3, 3, 3, done):                              false,
			deploymentStatus(1, 3, 3, 3, done):                               false,
			deploymentStatus(12, 4, 1, 3, busy):                              false,
			deploymentStatus(12, 4, 3, 4, busy):                              false,
			deploymentStatus(12, 3, 3, 2, done):                              false,
			deploymentStatus(12, 3, 3, 0, busy):                              false,
			"":                                                               false,
		} {
			if finished(t, kube.Deployment, spec, 12, status) != want {
				t.Errorf("{%s} with {%s}: want %v", spec, status, want)
			}
		}
	}
	testkit.Equal(t, finished(t, kube.Deployment, "replicas: 3", 1, deploymentStatus(1, 13, 13, 13, done)), false)
	testkit.Equal(t, finished(t, kube.Deployment, "replicas: 0", 1, deploymentStatus(1, 0, 0, 0, done)), true)
}

func TestADaemonSetIsFinishedOnlyOnEveryNode(t *testing.T) {
	counts := []int{0, 1, 2, 10, 11, 20, 100, 110, 200}
	for _, nodes := range counts {
		for _, done := range counts[:slices.Index(counts, nodes)+1] {
			for _, pair := range [][2]int{{done, nodes}, {nodes, done}} {
				status := fmt.Sprintf("currentNumberScheduled: %d, desiredNumberScheduled: %[1]d, numberMisscheduled: 0, "+
					"numberReady: %d, observedGeneration: 1", nodes, pair[0])
				if pair[1] > 0 {
					status += fmt.Sprintf(", updatedNumberScheduled: %d", pair[1])
				}
				if finished(t, kube.DaemonSet, "", 1, status) != (done == nodes) {
					t.Errorf("wrong verdict on {%s}", status)
				}
			}
		}
	}
}

func TestAStatefulSetIsFinishedOnceItsPodsAreUpdatedAndReady(t *testing.T) {
	const partition = "updateStrategy: {rollingUpdate: {partition: 2}}"
	for _, c := range []struct {
		spec           string
		ready, updated int
		want           bool
	}{
		{"replicas: 3", 3, 3, true}, {"replicas: 3", 3, 2, false}, {"replicas: 3", 2, 3, false},
		{"", 3, 3, true}, {"", 3, 2, false}, {"", 2, 3, false},
		{"replicas: 3, " + partition, 3, 1, true}, {partition, 3, 1, true}, {partition, 2, 1, false},
	} {
		status := fmt.Sprintf("availableReplicas: %d, observedGeneration: 2, readyReplicas: %[1]d, replicas: 3, "+
			"updateRevision: web-5d, updatedReplicas: %d", c.ready, c.updated)
		if finished(t, kube.StatefulSet, c.spec, 2, status) != c.want {
			t.Errorf("wrong verdict on %+v", c)
		}
	}
}

func TestAWorkloadThatWillNotRollOutIsNotAwaited(t *testing.T) {
	for _, body := range []kube.Map{kube.Map{}.With(true, "spec", "paused"),
		kube.Map{}.With("OnDelete", "spec", "updateStrategy", "type")} {
		testkit.Equal(t, waitFor(workload(kube.StatefulSet, body)), nil)
	}
}
