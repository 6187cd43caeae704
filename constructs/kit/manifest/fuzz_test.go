package manifest

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func FuzzVariables(f *testing.F) {
	f.Add("a ${v} $${v} ${HOME} $${HOME} $$${v} ${${v}}", "${v}")
	f.Add("${v", "}: {a: b}")
	f.Fuzz(func(t *testing.T, text, value string) {
		with := func(value, text string) string { return variables{"v": {Var: Var{Text: value}}}.inText(text) }
		testkit.Equal(t, with(value, strings.ReplaceAll(text, "${v}", "$${v}")), text)
		if !strings.Contains(text, "${v}") {
			testkit.Equal(t, with(value, text), text)
		}
		// A value goes in as it is, and is never searched for variables itself.
		if !strings.Contains(text, "\x00") {
			testkit.Equal(t, with(value, text), strings.ReplaceAll(with("\x00", text), "\x00", value))
		}
	})
}
