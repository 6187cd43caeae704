package report_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
)

func TestAPathIsQuotedOnlyIfAShellNeedsIt(t *testing.T) {
	testkit.Equal(t, report.ShellWord("cdktf.out/stacks/dev")+" "+report.ShellWord("Ann's files"),
		`cdktf.out/stacks/dev 'Ann'\''s files'`)
}

func TestErrorsHaveNoColourOffATerminal(t *testing.T) {
	testkit.Equal(t, report.Error(io.Discard, errors.New("f:1: bad")), "f:1: bad")
}

func TestAStackWithNoneOfOurConstructsIsCounted(t *testing.T) {
	app, err := cdk.NewApp(cdk.AppOptions{Outdir: t.TempDir(), Publishes: true})
	testkit.OK(t, err)
	defer app.Close()
	cdktf.NewTerraformStack(app.App, new("network"))
	var printed strings.Builder
	testkit.OK(t, report.Publish(&printed, app))
	testkit.Contains(t, printed.String(), "Synthesized 1 stack", "\n  network\n")
}
