package problem_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"ports", "selector"}
	testkit.Equal(t, problem.Suggest("Prots", known), "; did you mean ports?")
	testkit.Equal(t, problem.Suggest("volumes", known), "")
}

func TestAlternativesAreNamedInOrder(t *testing.T) {
	var l problem.List
	l.ExactlyOne("x", map[string]bool{"b": true, "a": true, "c": false})
	l.ExactlyOne("y", map[string]bool{"b": false, "a": false})
	testkit.Equal(t, l.Error(), "x: a and b exclude each other; keep one\ny: set one of a, b")
}
