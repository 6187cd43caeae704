package reconcile

import (
	"net/http"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func TestOfTwoStacksThatHoldAnObjectOnlyTheLastDeletesIt(t *testing.T) {
	type order struct {
		secondName   string
		firstToLeave int
	}
	cases(t, map[string]order{
		"the first leaves first":            {"prod", 0},
		"the second leaves first":           {"prod", 1},
		"one of the same name leaves first": {"dev", 1},
	}, func(t *testing.T, first *testStack, c order) {
		stacks := []*testStack{first, first.stack(c.secondName)}
		stacks[0].declare(object(web, someData)).apply()
		stacks[1].declare(object(web, someData)).apply()
		stacks[0].apply()
		stacks[1].expectChanges(false)
		stacks[c.firstToLeave].destroy()
		testkit.Equal(t, holdersOf(first.live(web)), []string{stacks[1-c.firstToLeave].inventory.Mark})
		testkit.Equal(t, first.annotation(web, kube.FluxMark), kube.FluxMarkValue)
		stacks[1-c.firstToLeave].destroy()
		first.expect(isGone, web)
	})
}

func TestAStackThatLostItsStateDoesNotWaitForItsFormerSelf(t *testing.T) {
	lost := newStack(t).declare(object(web, someData)).apply()
	lost.stack("dev").declare(object(web, someData)).apply().destroy()
	lost.expect(isGone, web)
}

// interject has someone else patch the ConfigMap web just ahead of our nth patch.
func (c *testCluster) interject(nth int, manager, fields string) {
	c.onRequest(func(method, _ string) (err error) {
		if method != http.MethodPatch {
			return nil
		}
		nth--
		if nth == 0 {
			_, err = c.write(write{name: web, manager: manager, body: manifest(web, fields)})
		}
		return err
	})
}

func TestAStackThatComesBetweenTheReadAndTheWriteKeepsItsHold(t *testing.T) {
	first := newStack(t).declare(object(web, someData)).apply()
	second := first.stack("second").declare(object(web, someData))
	testkit.OK(t, second.plan())
	first.interject(1, "third", "metadata: {annotations: {fluxstack/stack: third/x}}")
	second.file.Groups["main"][0].Timeout = 10
	testkit.OK(t, second.applyPlan())
	testkit.Equal(t, first.annotation(web, noteFor("third/x")), "third/x")
}

func TestAKeptObjectLosesOurMarksAndNoField(t *testing.T) {
	s := newStack(t).declare(object(web, someData, kept)).apply()
	s.declare().apply()
	testkit.Equal(t, len(s.get(web).Map("metadata", "annotations")), 0)
	testkit.Equal(t, s.data(web), map[string]string{"k": "v"})
	s.expectChanges(false)
}

func TestAnObjectThatWentToAnotherEngineLosesTheFieldsThatItDrops(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.file.OtherEngines = fullKeys(web)
	s.declare().apply().applyAs("fluxstack", web, "data: {new: v}")
	testkit.Equal(t, s.data(web), map[string]string{"new": "v"})
}

func TestAManagerThatComesBetweenTheReadAndTheWriteKeepsItsFields(t *testing.T) {
	type race struct {
		arrange func(*testStack)
		// patch counts to the one that rewrites the managers.
		patch int
	}
	patient := func(o *wire.Object) { o.Timeout = 10 }
	cases(t, map[string]race{
		"as we adopt": {func(s *testStack) {
			s.put("kubectl", web, someData)
			s.declare(object(web, someData, patient))
		}, 2},
		"as we let go": {func(s *testStack) { s.declare(object(web, someData, kept, patient)).apply().declare() }, 1},
	}, func(t *testing.T, s *testStack, c race) {
		c.arrange(s)
		s.interject(c.patch, "late", "data: {late: x}")
		testkit.OK(t, s.applyPlan())
		testkit.Equal(t, hasManager(s.live(web), "late"), true)
	})
}

func TestAnObjectThatWasReplacedSinceItWasReadIsNeitherLetGoNorMarked(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	client, err := s.session().Client()
	testkit.OK(t, err)
	before := s.writeCount()
	former := target{key: web, record: Record{APIVersion: "v1", UID: "former"}}
	testkit.OK(t, former.release(t.Context(), client))
	testkit.Refused(t, mark(t.Context(), client, refNamed(web), "former", handoverManager, helmMarks(shop)), "has changed")
	testkit.Equal(t, s.writeCount(), before)
}

func TestAnObjectThatAReleaseHasTakenIsNotGivenToFlux(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.put("helm", web, marksOfShop)
	s.holdInFlux(web)
	testkit.Equal(t, ownersOf(s.declare().apply().live(web)), Owners{Release: shop})
}
