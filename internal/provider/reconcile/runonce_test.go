package reconcile

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const job, jobMarker = "Job apps/migrate", "ConfigMap apps/fluxstack-job-migrate"

func statusWith(condition string) any {
	return map[string]any{"conditions": []any{map[string]any{"type": condition, "status": "True"}}}
}

// endJobs has each new Job end at once in a condition.
func (c *testCluster) endJobs(condition string) {
	c.onWrite(func(o *api.Object, _ bool) error {
		if o.GetKind() == "Job" && o.Object["status"] == nil {
			o.Object["status"] = statusWith(condition)
		}
		return nil
	})
}

func selfDeletingJob(ttl string) *wire.Object {
	return object(job, "spec: {template: a, ttlSecondsAfterFinished: "+ttl+"}", func(o *wire.Object) {
		o.RunsOnce, o.FormerRelease = true, "own-migrate"
	})
}

func stackWithJob(s *testStack) *testStack {
	s.endJobs("Complete")
	return s.declare(selfDeletingJob("1")).apply()
}

func TestASelfDeletingJobRunsOnceForEachVersion(t *testing.T) {
	s := stackWithJob(newStack(t))
	first := s.uid(job)
	if s.declare(selfDeletingJob("2")).apply().uid(job) == first {
		t.Error("a new version did not run")
	}
	s.remove(job)
	s.expectChanges(false)
	clear(s.groups)
	s.apply().expect(isGone, job)
	s.put("kubectl", jobMarker, "data: {completed: null}")
	s.expectChanges(true)
	s.remove(jobMarker)
	s.apply().expect(stays, job)
}

func TestASelfDeletingJobThatFailedRunsAgain(t *testing.T) {
	s := newStack(t).declare(selfDeletingJob("1"))
	s.endJobs("Failed")
	testkit.Refused(t, s.tryApply(), "the Job has failed")
	s.endJobs("Complete")
	failed := s.uid(job)
	if s.apply().uid(job) == failed {
		t.Error("the Job did not run again")
	}
}

func TestAJobsMarkerStaysForAsLongAsTheJobNeedsIt(t *testing.T) {
	cases(t, map[string]outcome{
		"the Job stays":         {func(*testStack) {}, stays},
		"the Job goes":          {func(s *testStack) { s.declare() }, isGone},
		"the Job drops its TTL": {func(s *testStack) { s.declare(object(job, "spec: {template: a}")) }, isGone},
		"the Job changes stack": {func(s *testStack) { s.declare().file.OtherStacks = fullKeys(job) }, stays},
		"the Job comes back after the plan that dropped it": {func(s *testStack) {
			testkit.OK(s.t, s.declare().plan())
			s.declare(selfDeletingJob("1"))
		}, stays},
		"a stranger has the Job too": {func(s *testStack) {
			stackWithJob(s.stack("far")).destroy()
			testkit.Equal(s.t, s.deleted, nil)
		}, stays},
	}, func(_ *testing.T, s *testStack, c outcome) {
		c.arrange(stackWithJob(s))
		s.apply().expect(c.exists, jobMarker)
		s.expectChanges(false)
	})
}

func TestAJobThatDropsItsTTLDoesNotRunAgainAndIsStillOurs(t *testing.T) {
	s := stackWithJob(newStack(t))
	s.declare(object(job, "spec: {template: a}")).apply()
	testkit.Equal(t, s.deleted, []string{jobMarker})
	s.destroy()
	s.expect(isGone, job)
}

func TestAJobThatItsFormerReleaseRanDoesNotRunAgain(t *testing.T) {
	type former struct {
		ttl, status string
		runs        bool
	}
	cases(t, map[string]former{
		"this version":    {"1", "", false},
		"another version": {"2", "", true},
		"and failed":      {"1", helmstore.Failed, true},
	}, func(_ *testing.T, s *testStack, c former) {
		ran := manifest(job, "spec: {template: a, ttlSecondsAfterFinished: "+c.ttl+"}")
		own := s.helm(helmManager, "apps/own-migrate").upgrade(revision{objects: []kube.Map{ran}, status: c.status})
		other := s.helm(helmManager, shop).upgrade(chartOf())
		s.remove(job)
		stackWithJob(s).expect(c.runs, job)
		s.expect(isGone, own.secretName(1))
		s.expect(stays, other.secretName(1))
	})
}

func TestSomeoneElsesJobOfTheSameNameIsNotDeletedForAFirstRun(t *testing.T) {
	s := newStack(t)
	s.put("kubectl", job, "spec: {template: theirs}")
	testkit.Refused(t, s.declare(selfDeletingJob("1")).applyPlan(), "spec.template cannot be changed")
	testkit.Equal(t, s.deleted, nil)
}
