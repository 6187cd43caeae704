package yamldoc_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestAPathIsFoundOrElseThePlaceAboveIt(t *testing.T) {
	documents, err := parse("x: 1\n---\na:\n- b: 1\n- b: 2\n  c: 3\n")
	testkit.OK(t, err)
	locate := documents[1].Locator()
	testkit.Equal(t, []int{locate("a", "1", "c").Line, locate("a", "1", "d").Line, locate("z").Line}, []int{6, 5, 3})
}
