package report_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
	"github.com/fluxstack/fluxstack/internal/plan"
)

func TestNoRowsAreAnEmptyArrayAndNotNull(t *testing.T) {
	var out strings.Builder
	testkit.OK(t, report.JSON(&out, report.Rows(nil)))
	testkit.Equal(t, out.String(), "[]\n")
}

func TestNamesCannotBreakOutOfAMermaidLabel(t *testing.T) {
	var out strings.Builder
	testkit.OK(t, report.Graph(&out, []cdk.Assembled{{Name: `a"<b>`, Assembly: &plan.Assembly{}}}))
	testkit.Contains(t, out.String(), `s0["a#quot;#lt;b#gt;"]`)
}
