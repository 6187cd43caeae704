package report_test

import (
	"errors"
	"io"
	"testing"

	"github.com/fluxstack/fluxstack/internal/report"
	"github.com/fluxstack/fluxstack/internal/testkit"
)

func TestAPathIsQuotedOnlyIfAShellNeedsIt(t *testing.T) {
	testkit.Equal(t, report.ShellWord("cdktf.out/stacks/dev")+" "+report.ShellWord("Ann's files"), `cdktf.out/stacks/dev 'Ann'\''s files'`)
}

func TestErrorsHaveNoColourOffATerminal(t *testing.T) {
	testkit.Equal(t, report.Error(io.Discard, errors.New("f:1: bad")), "f:1: bad")
}
