package reconcile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const class = "StorageClass fast"

func TestAnEditShowsInThePlanAndIsMendedButWhatOthersAddStays(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.put("controller", web, "data: {theirs: x}")
	s.expectChanges(false)
	s.put("kubectl", web, "data: {k: edited}")
	s.expectChanges(true)
	testkit.Contains(t, s.groups["main"].Views[web], `"k":"edited"`)
	testkit.Equal(t, s.apply().data(web), map[string]string{"k": "v", "theirs": "x"})
	s.remove(web)
	s.apply().expect(stays, web)
}

func TestAnAdoptedObjectLosesAFieldOnceItIsDroppedAndKeepsThoseNeverDeclared(t *testing.T) {
	s := newStack(t)
	s.put("kubectl", web, "data: {k: v, theirs: x}")
	s.declare(object(web, someData)).apply()
	s.declare(object(web, "")).apply()
	testkit.Equal(t, s.data(web), map[string]string{"theirs": "x"})
}

func TestAStorageClassIsReplacedOnlyByRule(t *testing.T) {
	type change struct {
		options []option
		// refusal is empty if it is replaced.
		refusal string
	}
	cases(t, map[string]change{
		"with the rule":    {[]option{replaceable}, ""},
		"without it":       {nil, "give it a rule with replace: true"},
		"with it and kept": {[]option{replaceable, kept}, "It is kept, so it is never replaced"},
	}, func(t *testing.T, s *testStack, c change) {
		s.declare(object(class, "provisioner: old", c.options...)).apply()
		s.declare(object(class, "provisioner: new", c.options...))
		if c.refusal != "" {
			s.refuses(s.plan, "provisioner cannot be changed", c.refusal)
			s.refuses(s.applyPlan, "provisioner cannot be changed", c.refusal)
			return
		}
		testkit.OK(t, s.plan())
		testkit.Contains(t, s.groups["main"].Records.Status(), "is deleted and made again, as provisioner cannot be changed")
		testkit.Equal(t, s.apply().get(class).String("provisioner"), "new")
		s.expectChanges(false)
	})
}

func TestNothingIsDeletedForAReplacementThatTheServerWouldReject(t *testing.T) {
	s := newStack(t).declare(object(class, "provisioner: old", replaceable)).apply()
	s.onWrite(func(*api.Object, bool) error { return errRejected })
	s.declare(object(class, "provisioner: new", replaceable))
	s.refuses(s.plan, "rejects")
	s.refuses(s.applyPlan, "rejects")
}

func TestARuleReplacesNothingOverAnotherRejection(t *testing.T) {
	s := newStack(t).declare(object(class, "provisioner: a", replaceable)).apply()
	s.fail(http.MethodPatch, class, apierrors.NewInvalid(schema.GroupKind{}, "fast", field.ErrorList{
		field.Invalid(field.NewPath("reclaimPolicy"), "x", "is not supported"),
	}))
	s.refuses(s.declare(object(class, "provisioner: a, reclaimPolicy: x", replaceable)).applyPlan, "is not supported")
}

func TestARepairSetsOnlyASmallPartThatIsDeclaredAndTheSame(t *testing.T) {
	const name, fields = "Deployment apps/web", "spec: {strategy: {type: Recreate}, containers: [{name: %s, port: {a: 1}}]}"
	type clash struct{ field, liveContainer, patch string }
	cases(t, map[string]clash{
		"a default beside our field": {
			"spec.strategy.rollingUpdate", "web", `[{"op":"add","path":"/spec/strategy","value":{"type":"Recreate"}}]`,
		},
		"a field of the whole spec": {"spec.strategy", "web", ""},
		"a part that is not ours":   {"spec.theirs.field", "web", ""},
		"another's container":       {"spec.containers[0].port.a", "sidecar", ""},
	}, func(t *testing.T, s *testStack, c clash) {
		client, err := s.session().Client()
		testkit.OK(t, err)
		d := desired{Object: object(name, fmt.Sprintf(fields, "web"))}
		live := &api.Object{Object: manifest(name, fmt.Sprintf(fields, c.liveContainer))}
		problems := field.ErrorList{field.Forbidden(field.NewPath(c.field), "")}
		rejection := apierrors.NewInvalid(schema.GroupKind{}, "web", problems)
		testkit.Equal(t, string(repairFor(t.Context(), client, d, live, rejection)), c.patch)
	})
}

func TestAnObjectOverItsQuotaPassesOnlyIfTheSameApplyRaisesThat(t *testing.T) {
	const quota = "ResourceQuota apps/limits"
	s := newStack(t).declare(object(quota, "spec: {hard: low}")).apply()
	// The server acts on a new quota a little later.
	lag := 2
	s.onWrite(func(o *api.Object, _ bool) error {
		isRaised := kube.Map(s.objects[quota].Object).String("spec", "hard") == "high"
		if isRaised && o.GetKind() == "ConfigMap" {
			lag--
		}
		if o.GetKind() == "ConfigMap" && lag >= 0 {
			return apierrors.NewForbidden(schema.GroupResource{}, "web", errors.New("exceeded quota: limits"))
		}
		return nil
	})
	s.refuses(s.declare(object(quota, "spec: {hard: low}"), object(web, someData)).plan, "exceeded quota")
	s.declare(object(quota, "spec: {hard: high}"), object(web, someData)).apply()
	s.expect(stays, web)
}

func TestAPlanFailsOnWhatTheServerWouldReject(t *testing.T) {
	s := newStack(t)
	s.refuses(s.declare(object("ConfigMap team/web", "")).plan, "the namespace team does not exist")
	testkit.OK(t, s.declare(object(namespace, ""), object("ConfigMap team/web", "", after(namespace))).plan())
	s.fail(http.MethodPatch, web, errForbidden)
	s.refuses(s.declare(object(web, "")).plan, "no right")
}

func TestAFailureHoldsBackWhatWaitsForItAndStaysInThePlan(t *testing.T) {
	s := newStack(t).declare(object(job, "spec: {template: a}"), object(web, someData, after(job)))
	s.endJobs("Failed")
	testkit.Refused(t, s.tryApply(), "the Job has failed")
	s.expect(isGone, web)
	s.declare(object(job, "spec: {template: a}")).expectChanges(true)
	testkit.Refused(t, s.applyPlan(), "To run it again, delete it")
	testkit.Equal(t, s.deleted, nil)
}

func TestAnObjectThatNeverBecomesReadyFailsTheApply(t *testing.T) {
	s := newStack(t).declare(object(job, "spec: {template: a}"))
	testkit.Refused(t, s.tryApply(), "not ready after", "the Job has not completed")
}

func TestAnInterruptedApplyIsNotGreen(t *testing.T) {
	s := newStack(t).declare().apply().declare(object(web, someData))
	ctx, cancel := context.WithCancel(t.Context())
	s.onWrite(func(*api.Object, bool) error {
		cancel()
		return errRejected
	})
	_, failures := s.session().Apply(ctx, "main", State{}, s.inputs())
	testkit.Refused(t, errorOf(failures), "the apply was interrupted")
}

func TestAWriteThatStateNeverLearntOfIsAppliedAgain(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	record := s.groups["main"].Records[web]
	record.Written = "2001-01-01T00:00:00Z"
	s.groups["main"].Records[web] = record
	s.expectChanges(true)
	testkit.Contains(t, s.groups["main"].Records.Status(), "was written by an apply that did not finish")
}

func TestAnObjectOnItsWayOutDoesNotCountAsApplied(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.put("controller", web, `metadata: {finalizers: [a/b], deletionTimestamp: "2001-01-01T00:00:00Z"}`)
	testkit.Refused(t, s.tryApply(), "is still being deleted")
}

func TestAFieldThatAnotherAppliesTooStaysOnceWeDropIt(t *testing.T) {
	s := newStack(t)
	s.applyAs("operator", web, someData)
	s.declare(object(web, someData)).apply()
	testkit.Equal(t, s.declare(object(web, "")).apply().data(web), map[string]string{"k": "v"})
}

func TestAGroupRemembersWhatItDroppedUntilThatIsGone(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	state, _ := s.declare().session().Apply(t.Context(), "main", s.groups["main"], s.inputs())
	testkit.Equal(t, string(state.Records[web].UID), s.uid(web))
}

func TestASourceIsPromptedIfItsLoginWasWrittenSinceTheLastPrompt(t *testing.T) {
	follows := func(o *wire.Object) { o.Follows = []string{web} }
	s := newStack(t).declare(object(web, someData), object(fleetSource, "", syncing, follows, after(web))).apply()
	prompt := s.annotation(fleetSource, syncRequest)
	s.expectChanges(false)
	s.groups["main"].Records[keyOf(fleetSource)].Followed[web] = "2001-01-01T00:00:00Z"
	testkit.OK(t, s.applyPlan())
	if s.annotation(fleetSource, syncRequest) == prompt {
		t.Error("it was not prompted")
	}
}

func TestAnotherObjectOfTheSameNameDoesNotEndAWait(t *testing.T) {
	s := newStack(t).declare(object(job, "spec: {template: a}", func(o *wire.Object) { o.Timeout = 10 }))
	s.onRequest(func(string, string) error {
		if theirs := s.objects[job]; theirs != nil {
			theirs.SetUID("someone-elses")
			theirs.Object["status"] = statusWith("Complete")
		}
		return nil
	})
	testkit.Refused(t, s.tryApply(), "it was deleted before it was seen to be ready")
}

func TestAClashWithADefaultIsRepairedInTheApplyUnlessTheDeclarationIsAtFault(t *testing.T) {
	const name = "Deployment apps/web"
	s := newStack(t).declare(object(name, "spec: {strategy: {type: RollingUpdate}}")).apply()
	s.put("defaults", name, "spec: {strategy: {rollingUpdate: x}}")
	s.onWrite(func(o *api.Object, _ bool) error {
		strategy := kube.Map(o.Object).Map("spec", "strategy")
		if strategy["type"] == "Recreate" && strategy["rollingUpdate"] == nil {
			return nil
		}
		problems := field.ErrorList{field.Forbidden(field.NewPath("spec.strategy.rollingUpdate"), "clashes")}
		return apierrors.NewInvalid(schema.GroupKind{}, "web", problems)
	})
	s.fail(http.MethodPost, name, errRejected)
	s.refuses(s.declare(object(name, "spec: {strategy: {type: Recreate}}")).applyPlan, "clashes")
	s.onRequest(nil)
	before := s.writeCount()
	s.expectChanges(true)
	testkit.Equal(t, s.writeCount(), before)
	testkit.Equal(t, s.apply().get(name).Map("spec", "strategy"), kube.Map{"type": "Recreate"})
}
