package yamldoc_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	kubectlyaml "sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func addDocuments(f *testing.F) {
	for _, seed := range []string{
		"a: [1, 0x1f, 010, 1.50, 1e3, yes, ~, 2020-01-01, '1']\nb: |\n  text\n", "a: &a {b: 1}\nc: {b: 2, <<: *a}\n",
		"a: 1\n---\n# note\n---\nb: \"\\u00e9\"\n...\n", `{"a": [1.0, "b"]} {"c": null}`, "a: &v {a: *v}", "a:\n\tb: 1",
		"a: !!binary aGk=\n1: !!str 2\n", "a:\u00a0b\n", "a: *secret",
	} {
		f.Add(seed)
	}
}

func parseSaved(saved string) (data []any, err error) {
	text, err := yamldoc.Text("f", []byte(saved))
	if err != nil {
		return nil, err
	}
	documents, err := yamldoc.Parse("f", text, yamldoc.Options{Tokens: true})
	for _, document := range documents {
		data = append(data, document.Data)
	}
	return data, err
}

func FuzzParse(f *testing.F) {
	addDocuments(f)
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := yamldoc.Text("f", []byte(saved))
		if err != nil || strings.HasPrefix(text, "\ufeff") {
			return
		}
		want, err := parseSaved(text)
		if err != nil {
			// YAML counts these as line ends, and editors do not.
			if !strings.ContainsAny(text, "\u0085\u2028\u2029") {
				testkit.Located(t, err, "f", text+"\n")
			}
			return
		}
		fromWindows, err := parseSaved("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
		testkit.OK(t, err)
		testkit.Equal(t, fromWindows, want)
	})
}

// incomparable matches the marks at which kubectl cuts a file before its YAML library sees it, and a tag that is a
// lone !, of which our library keeps no trace.
var incomparable = regexp.MustCompile(`(?m)^(\x{feff}|---|\.\.\.|%)|!([\s\x{85}\x{2028}\x{2029}<]|$)`)

// What both accept, they must read alike.
func FuzzAgainstKubectl(f *testing.F) {
	addDocuments(f)
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := yamldoc.Text("f", []byte(saved))
		if err != nil || incomparable.MatchString(text) {
			return
		}
		documents, err := parseSaved(text)
		if err != nil || len(documents) != 1 {
			return
		}
		theirs, err := kubectlyaml.YAMLToJSON([]byte(text))
		if err != nil {
			return
		}
		var got, want any
		testkit.OK(t, json.Unmarshal([]byte(expr.StrictJSON(jsondata.MapStrings(documents[0], expr.Literal))), &got))
		testkit.OK(t, json.Unmarshal(theirs, &want))
		testkit.Equal(t, got, want)
	})
}
