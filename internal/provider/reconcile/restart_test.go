package reconcile

import (
	"net/http"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const settings, reader = "ConfigMap apps/settings", "Deployment apps/reader"

// declareReader declares a ConfigMap, and a workload that reads it, in two groups.
func (s *testStack) declareReader(config, spec string, restarts bool) *testStack {
	first, second := object(settings, config), object(reader, "spec: {"+spec+"}", after(settings))
	if restarts {
		first.Watched, second.Reads = true, []string{settings}
	}
	s.file.Groups = map[string][]*wire.Object{"first": {first}, "second": {second}}
	return s
}

// expectRollouts applies, and counts the writes that give the workload another pod template.
func (s *testStack) expectRollouts(want int) {
	s.t.Helper()
	rollouts, template := 0, compact(s.get(reader).Get("spec", "template"))
	s.onRequest(func(string, string) error {
		if now := compact(s.objects[reader].Object["spec"].(map[string]any)["template"]); now != template {
			rollouts, template = rollouts+1, now
		}
		return nil
	})
	s.apply().expectChanges(false)
	s.onRequest(nil)
	testkit.Equal(s.t, rollouts, want)
}

const before, changed, oldImage = "data: {k: v, more: v}", "data: {k: w, more: v}", "template: {image: one}"

func TestAWorkloadRestartsOnceForEachChangeToItsDataAndForNothingElse(t *testing.T) {
	type change struct {
		config, spec string
		restarts     bool
		rollouts     int
	}
	cases(t, map[string]change{
		"a value":             {changed, oldImage, true, 1},
		"a new key":           {"data: {k: v, more: v, new: v}", oldImage, true, 1},
		"a key that is gone":  {"data: {k: v}", oldImage, true, 1},
		"binary data":         {before + ", binaryData: {b: AA==}", oldImage, true, 1},
		"a value and image":   {changed, "template: {image: two}", true, 1},
		"a label":             {before + ", metadata: {labels: {a: b}}", oldImage, true, 0},
		"replicas":            {before, oldImage + ", replicas: 2", true, 0},
		"the setting is gone": {changed, oldImage + ", replicas: 2", false, 0},
	}, func(t *testing.T, s *testStack, c change) {
		s.declareReader("data: {k: first}", oldImage, true).apply()
		testkit.Equal(t, s.annotation(reader, restartedAnnotation), "")
		s.declareReader(before, oldImage, true).expectRollouts(1)
		s.declareReader(c.config, c.spec, c.restarts).expectRollouts(c.rollouts)
	})
}

func TestTurningRestartsOnRollsAWorkloadOnlyIfItsDataChangesToo(t *testing.T) {
	s := newStack(t).declareReader(before, oldImage, false).apply()
	s.declareReader(before, oldImage, true).expectChanges(false)
	s.declareReader(changed, oldImage, true).expectRollouts(1)
}

// alsoReadBy adds a workload that has had restartOnChange all along.
func (s *testStack) alsoReadBy(name string) *testStack {
	other := object(name, "spec: {"+oldImage+"}", after(settings))
	other.Reads, s.file.Groups["first"][0].Watched = []string{settings}, true
	s.file.Groups["second"] = append(s.file.Groups["second"], other)
	return s
}

func TestAWorkloadDoesNotRestartForAChangeFromBeforeItHadTheSetting(t *testing.T) {
	const other = "Deployment apps/other"
	cases(t, map[string]func(*testStack){
		"it is adopted": func(s *testStack) {
			s.declareReader(changed, oldImage, false).alsoReadBy(other)
			s.file.Groups["second"] = s.file.Groups["second"][1:]
			s.apply().put("helm", reader, "spec: {"+oldImage+"}")
		},
		"the data changed while it was off": func(s *testStack) {
			s.declareReader(before, oldImage, true).alsoReadBy(other).apply()
			s.declareReader(changed, oldImage, false).alsoReadBy(other).apply()
		},
		"it was written while it was off": func(s *testStack) {
			s.declareReader(changed, oldImage, true).alsoReadBy(other).apply()
			s.declareReader(changed, oldImage+", replicas: 2", false).alsoReadBy(other).apply()
		},
	}, func(t *testing.T, s *testStack, first func(*testStack)) {
		first(s)
		s.declareReader(changed, oldImage, true).alsoReadBy(other).expectRollouts(0)
		s.declareReader(before, oldImage, true).alsoReadBy(other).expectRollouts(1)
	})
}

func TestARestartIsOwedIfTheApplyThatTurnsItOnIsCutOff(t *testing.T) {
	s := newStack(t).declareReader(before, oldImage, false).apply()
	s.declareReader(changed, oldImage, true).fail(http.MethodPatch, reader, errRejected)
	testkit.Refused(t, s.tryApply(), "rejects")
	s.onRequest(nil)
	s.expectRollouts(1)
}

func TestAKeyThatAnAdoptionRemovesRestartsAWorkload(t *testing.T) {
	s := newStack(t)
	s.put(formerManager, settings, before)
	s.put(formerManager, reader, "spec: {"+oldImage+"}")
	s.declareReader("data: {k: v}", oldImage, true).expectRollouts(1)
	testkit.Equal(t, s.get(settings).StringMap("data"), map[string]string{"k": "v"})
}

func TestAPlanPromisesNoRestartForAValueThatItDoesNotKnow(t *testing.T) {
	s := newStack(t).declareReader(`data: {k: "@input0@"}`, oldImage, true)
	s.values[settings] = []Value{{JSON: `"v"`}}
	s.apply()
	for rollouts, value := range []string{`"v"`, `"w"`} {
		s.values[settings] = []Value{{Unknown: true}}
		testkit.OK(t, s.plan())
		testkit.Refused(t, errorOf(s.warnings), reader+": is restarted if the apply changes the data of "+settings)
		s.values[settings] = []Value{{JSON: value}}
		s.expectRollouts(rollouts)
	}
}

func TestAKeyOfSomeoneElsesRestartsNothingButMendingOursDoes(t *testing.T) {
	s := newStack(t).declareReader(before, oldImage, true).apply()
	s.put("kubectl", settings, "data: {theirs: v}")
	s.declareReader(before+", metadata: {labels: {a: b}}", oldImage, true).expectRollouts(0)
	s.put("kubectl", settings, "data: {k: edited}")
	s.expectRollouts(1)
}

func TestARestartIsStillOwedAfterAnApplyThatWasCutOff(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"with its state":    func(*testStack) {},
		"with no state":     func(s *testStack) { clear(s.groups) },
		"and a label since": func(s *testStack) { s.declareReader(changed+", metadata: {labels: {a: b}}", oldImage, true) },
	}, func(t *testing.T, s *testStack, then func(*testStack)) {
		s.declareReader(before, oldImage, true).apply()
		testkit.OK(t, s.declareReader(changed, oldImage, true).plan())
		testkit.Refused(t, errorOf(s.warnings), reader+": is restarted for the change to "+settings)
		s.fail(http.MethodPatch, reader, errRejected)
		testkit.Refused(t, s.applyPlan(), "rejects")
		s.onRequest(nil)
		// The failure stands for a kill, of which state would know nothing.
		record := s.groups["second"].Records[reader]
		record.Unfinished = ""
		s.groups["second"].Records[reader] = record
		then(s)
		s.expectChanges(true)
		s.expectRollouts(1)
	})
}

func TestASecretsRevisionTellsNothingOfItsValue(t *testing.T) {
	s := newStack(t)
	secret, workload := object(login, "", holdsValues), object(reader, "spec: {"+oldImage+"}", after(login))
	secret.Watched, workload.Reads = true, []string{login}
	s.giveSecret(login, "password", password)
	first := s.declare(secret, workload).apply().annotation(login, revisionAnnotation)
	for _, value := range []string{formerPassword, password} {
		s.giveSecret(login, "password", value)
		s.expectRollouts(1)
	}
	if s.annotation(login, revisionAnnotation) == first {
		t.Error("the same value gave the same revision")
	}
}
