package reconcile

import (
	"net/http"
	"testing"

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
		first.expect(stays, web)
		testkit.Equal(t, first.annotation(web, wire.FluxMark), wire.FluxMarkValue)
		stacks[1-c.firstToLeave].destroy()
		first.expect(isGone, web)
	})
}

func TestAStackThatLostItsStateDoesNotWaitForItsFormerSelf(t *testing.T) {
	lost := newStack(t).declare(object(web, someData)).apply()
	lost.stack("dev").declare(object(web, someData)).apply().destroy()
	lost.expect(isGone, web)
}

func TestAStackThatComesBetweenTheReadAndTheWriteKeepsItsHold(t *testing.T) {
	first := newStack(t).declare(object(web, someData)).apply()
	second := first.stack("second").declare(object(web, someData))
	testkit.OK(t, second.plan())
	first.onRequest(func(method, _ string) (err error) {
		if method == http.MethodPatch {
			first.guard = nil
			body := manifest(web, "metadata: {annotations: {fluxstack/stack: third/x}}")
			_, err = first.write(write{name: web, manager: "third", body: body})
		}
		return err
	})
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
