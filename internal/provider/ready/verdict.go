// Package ready waits until an object is ready, and says why it is not.
package ready

import (
	"fmt"
	"slices"

	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Verdict is the state of a wait. The zero value is ready.
type Verdict struct {
	// Lacks says what is not yet so.
	Lacks string
	// Failed says that waiting will not help.
	Failed bool
}

func lacks(format string, args ...any) Verdict { return Verdict{Lacks: fmt.Sprintf(format, args...)} }

func failed(format string, args ...any) Verdict {
	return Verdict{Lacks: fmt.Sprintf(format, args...), Failed: true}
}

// Judge compares one state of an object with a wait.
func Judge(object *api.Object, wait wire.Wait) Verdict {
	body := kube.Map(object.Object)
	isUnseen := kindOf(object).RollsOut() && body.Get("status", "observedGeneration") == nil
	if isUnseen || isBehind(object, body.Map("status")) {
		return lacks("its controller has not yet seen this change")
	}
	if wait.Status {
		if verdict := byStatus(object); verdict.Lacks != "" {
			return verdict
		}
	}
	for _, field := range wait.Fields {
		if verdict := byField(body, field); verdict.Lacks != "" {
			return verdict
		}
	}
	for _, wanted := range wait.Conditions {
		if found := conditionOf(body, wanted.Type); found.String("status") == wanted.Status && !isBehind(object, found) {
			continue
		}
		if stalled := conditionOf(body, "Stalled"); stalled.String("status") == "True" && !isBehind(object, stalled) {
			return failed("it has stalled")
		}
		return lacks("%s is not %s", wanted.Type, wanted.Status)
	}
	return Verdict{}
}

func kindOf(object *api.Object) kube.GroupKind {
	return kube.GroupKind(object.GroupVersionKind().GroupKind())
}

// isBehind reports whether a status, or one of its conditions, says that it is about an earlier spec.
func isBehind(object *api.Object, report kube.Map) bool {
	observed, reported := report["observedGeneration"].(int64)
	return reported && observed < object.GetGeneration()
}

func conditionOf(body kube.Map, conditionType string) kube.Map {
	conditions := body.Maps("status", "conditions")
	if i := slices.IndexFunc(conditions, func(c kube.Map) bool { return c.String("type") == conditionType }); i >= 0 {
		return conditions[i]
	}
	return nil
}

func byStatus(object *api.Object) Verdict {
	body := kube.Map(object.Object)
	// kstatus counts a Job that has merely started, and a Pod that has failed, as current.
	switch kind := kindOf(object); {
	case kind == kube.Job && conditionOf(body, "Failed").String("status") == "True":
		return failed("the Job has failed")
	case kind == kube.Job && conditionOf(body, "Complete").String("status") != "True":
		return lacks("the Job has not completed")
	case kind == kube.Pod && body.String("status", "phase") == "Failed":
		return failed("the Pod has failed")
	}
	result, err := status.Compute(object)
	switch {
	case err != nil:
		return lacks("%v", err)
	case result.Status == status.CurrentStatus:
		return Verdict{}
	case result.Status == status.FailedStatus:
		return failed("it has stalled (%s)", result.Message)
	}
	return lacks("it is still in progress (%s)", result.Message)
}

func byField(body kube.Map, field wire.Field) Verdict {
	wanted := field.Value
	if field.SameAs != "" {
		other, _ := body.Find(field.SameAs)
		wanted = fmt.Sprint(other)
	}
	switch value, found := body.Find(field.Path); {
	case !found:
		return lacks("%s is not set, and should be %q", field.Path, wanted)
	case fmt.Sprint(value) != wanted:
		return lacks("%s is %q, and should be %q", field.Path, fmt.Sprint(value), wanted)
	}
	return Verdict{}
}
