package problem_test

import (
	"errors"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestProblemsKeepTheirPlaceAndAreShownOnce(t *testing.T) {
	var inner, outer problem.List
	testkit.Equal(t, outer.Err(), nil)
	inner.Field("b", "is bad")
	inner.At(problem.Position{File: "f", Line: 3}, "is worse")
	outer.Add("a", inner)
	outer.Add("a", inner)
	outer.Add("c", nil)
	testkit.Equal(t, outer.Error(), "a.b: is bad\nf:3: is worse")
}

func TestJoinedErrorsAreAllKept(t *testing.T) {
	var l problem.List
	l.Add(
		"",
		errors.Join(
			problem.InFile(problem.Position{File: "f"}, "one"),
			errors.New("two"),
			problem.InFile(problem.Position{File: "g"}, "three"),
		),
	)
	testkit.Equal(t, l.Error(), "f: one\ntwo\ng: three")
}

func TestALongListIsCutShort(t *testing.T) {
	var l problem.List
	for i := range 130 {
		l.Field("", "%d", i)
	}
	testkit.Refused(t, l, "99\nand 30 more problems")
}
