package yamldoc_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// pasted makes each ~ a no-break space.
func pasted(text string) string { return strings.ReplaceAll(text, "~", "\u00a0") }

func TestANoBreakSpaceThatStandsForASpaceIsNamed(t *testing.T) {
	for text, line := range map[string]string{
		"a:~1":                         "1",
		"a: 1\nb:~2\nc:~3":             "2",
		"a:\n  b:~1":                   "2",
		"a:\n~~b: 1":                   "2",
		"a:\n ~b: 1\n ~c: 1":           "2",
		"a:~\n  b: 1":                  "1",
		"a: ~1":                        "1",
		"a:\n- b:~1":                   "2",
		"a:\n  -~b":                    "2",
		"a:\n  -~b: 1":                 "2",
		"a: {b:~1}":                    "1",
		"a: 1\n\"b\":~2":               "2",
		"a: 1\n~\nb: 1":                "2",
		"{\n~~\"a\": 1}":               "2",
		"---\na: |\n  x:~y\nb:~1\nc: ": "4",
	} {
		_, err := parse(pasted(text))
		testkit.Refused(t, err, "f.yaml:"+line+": has a no-break space")
		_, err = yamldoc.Root("f.yaml", pasted(text))
		testkit.Refused(t, err, "f.yaml:"+line+": has a no-break space")
	}
}

func TestANoBreakSpaceInTextIsKeptAndNotBlamed(t *testing.T) {
	text := pasted("#~note\na: |\n  x:~y\nb: Note:~10~km\nc: ['~d', e~f]\ng: ~some prose\n")
	documents, err := parse(text)
	testkit.OK(t, err)
	testkit.Equal(t, documents[0].Data, any(map[string]any{
		"a": pasted("x:~y\n"), "b": pasted("Note:~10~km"), "c": []any{pasted("~d"), pasted("e~f")},
		"g": pasted("~some prose"),
	}))
	_, err = parse(text + "h:\n\ti: 1")
	testkit.Refused(t, err, "f.yaml:8: is indented with a tab")
}
