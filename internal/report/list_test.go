package report_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/internal/assembly"
	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/report"
	"github.com/fluxstack/fluxstack/internal/testkit"
)

func TestNoRowsAreAnEmptyArrayAndNotNull(t *testing.T) {
	var out strings.Builder
	testkit.OK(t, report.JSON(&out, report.Rows(nil)))
	testkit.Equal(t, out.String(), "[]\n")
}

func TestNamesCannotBreakOutOfAMermaidLabel(t *testing.T) {
	var out strings.Builder
	testkit.OK(t, report.Graph(&out, []bridge.Assembled{{Name: `a"<b>`, Assembly: &assembly.Assembly{}}}))
	testkit.Contains(t, out.String(), `s0["a#quot;#lt;b#gt;"]`)
}
