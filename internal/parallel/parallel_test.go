package parallel_test

import (
	"strconv"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/parallel"
)

func TestResultsKeepTheOrderOfTheirItems(t *testing.T) {
	items := testkit.Random().Perm(1000)
	testkit.Equal(t, parallel.Map(items, func(i int) int { return i }), items)
	testkit.Equal(t, parallel.Map(nil, strconv.Itoa), []string{})
}
