package testkit

import (
	"errors"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Located fails the test unless each problem in err names the file, and a line that its text has.
func Located(t testing.TB, err error, file, text string) {
	t.Helper()
	problems, isList := errors.AsType[problem.List](err)
	if !isList {
		t.Fatalf("%v has no position", err)
	}
	for _, p := range problems {
		if p.File != file || p.Line < 1 || p.Line > 1+strings.Count(text, "\n") {
			t.Fatalf("%v is not at a line of %q", p, text)
		}
	}
}
