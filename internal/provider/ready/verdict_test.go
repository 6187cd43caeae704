package ready

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func inGeneration2(t *testing.T, apiVersion, kind, status string) *api.Object {
	t.Helper()
	const format = "{apiVersion: %s, kind: %s, metadata: {generation: 2}, spec: {replicas: 1}, status: {%s}}"
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, apiVersion, kind, status))
	testkit.OK(t, err)
	object := &api.Object{}
	testkit.OK(t, object.UnmarshalJSON(text))
	return object
}

const (
	rolledOut = `replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, ` +
		`conditions: [{type: Available, status: "True"}]`
	stalled = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`
)

func TestOnlyAStatusAboutThisGenerationCounts(t *testing.T) {
	byStatus := wire.Wait{Status: true}
	byCondition := wire.Wait{Conditions: []wire.Condition{{Type: "Ready", Status: "True"}}}
	byFields := wire.Wait{Fields: []wire.Field{{Path: "status.stages[0].generation", SameAs: "metadata.generation"}}}
	const ready, waiting, failed = "ready", "waiting", "failed"
	for _, c := range []struct {
		apiVersion, kind, status string
		wait                     wire.Wait
		want                     string
	}{
		{"apps/v1", "Deployment", "observedGeneration: 2, " + rolledOut, byStatus, ready},
		{"apps/v1", "Deployment", "observedGeneration: 1, " + rolledOut, byStatus, waiting},
		{"apps/v1", "Deployment", rolledOut, byStatus, waiting},
		{"apps/v1", "Deployment", "observedGeneration: 2, " + stalled, byStatus, failed},
		{"apps/v1", "Deployment", "observedGeneration: 1, " + stalled, byStatus, waiting},
		{"batch/v1", "Job", `active: 1, startTime: "2027-01-01T00:00:00Z"`, byStatus, waiting},
		{"batch/v1", "Job", `conditions: [{type: Complete, status: "True"}]`, byStatus, ready},
		{"batch/v1", "Job", `conditions: [{type: Failed, status: "True"}]`, byStatus, failed},
		{"v1", "Pod", "phase: Failed", byStatus, failed},
		{"lab.test/v1", "Thing", `conditions: [{type: Ready, status: "True"}]`, byCondition, ready},
		{"lab.test/v1", "Thing", `conditions: [{type: Ready, status: "True", observedGeneration: 1}]`, byCondition, waiting},
		{"lab.test/v1", "Thing", `observedGeneration: 1, conditions: [{type: Ready, status: "True"}]`, byCondition, waiting},
		{"lab.test/v1", "Thing", `conditions: [{type: Stalled, status: "True"}]`, byCondition, failed},
		{"lab.test/v1", "Thing", "stages: [{generation: 2}]", byFields, ready},
		{"lab.test/v1", "Thing", "stages: [{generation: 1}]", byFields, waiting},
		{"lab.test/v1", "Thing", "", byFields, waiting},
	} {
		verdict, got := Judge(inGeneration2(t, c.apiVersion, c.kind, c.status), c.wait), waiting
		if verdict.Failed {
			got = failed
		} else if verdict.Lacks == "" {
			got = ready
		}
		if got != c.want {
			t.Errorf("a %s with {%s} is %s (%s), want %s", c.kind, c.status, got, verdict.Lacks, c.want)
		}
	}
}

func TestTheFailureOfAnEarlierRolloutIsToldFromThatOfThisOne(t *testing.T) {
	deployment := func(status string) *api.Object { return inGeneration2(t, "apps/v1", "Deployment", status) }
	seen := deployment("observedGeneration: 2, " + stalled)
	testkit.Equal(t, repeatsEarlierFailure(deployment("observedGeneration: 1, "+stalled), seen), true)
	testkit.Equal(t, repeatsEarlierFailure(deployment("observedGeneration: 1, "+rolledOut), seen), false)
	testkit.Equal(t, repeatsEarlierFailure(seen, seen), false)
}
