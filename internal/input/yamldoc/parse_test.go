package yamldoc_test

import (
	"encoding/base64"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestDocumentsKeepTheirLines(t *testing.T) {
	for text, want := range map[string][]int{
		"# head\n---\n---\na: 1\n--- # next\nb: |\n  ---\n...\nc: 1": {4, 6, 9},
		"%YAML 1.2\n---\na: 1\n---\n\ufeffb: 1":                      {3, 5},
		"{\"a\": 1}\n\n{\"b\":\n\t2}{\"c\": \"\\ud83d\\ude80\\/\"}":  {1, 3, 4},
		"# nothing\n": nil,
	} {
		documents, err := parse(text)
		testkit.OK(t, err)
		var lines []int
		for _, document := range documents {
			lines = append(lines, document.Position.Line)
		}
		testkit.Equal(t, lines, want)
	}
}

func TestAWholeNumberInJSONMayHaveAFraction(t *testing.T) {
	documents, err := parse(`{"a": [3.0, 1e2, 0.5, 9007199254740993]}`)
	testkit.OK(t, err)
	testkit.Equal(t, expr.JSON(documents[0].Data), `{"a":[3,100,0.5,9007199254740993]}`)
	testkit.Equal(t, kube.Map(documents[0].Data.(map[string]any)).Get("a").([]any)[0], any(int64(3)))
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nb: 1\nb: 2":               "f.yaml:4: key b appears twice",
		"a:\n\tb: 1":                          "f.yaml:2: is indented with a tab",
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n": "f.yaml:2: holds an unresolved merge conflict",
		"a: 1\n{{- if .b }}\n":                "f.yaml:2: {{ }} here is a template",
		"a: {b: ${c}}":                        "must be quoted",
		"```yaml\na: 1\n```":                  "f.yaml:1: is a Markdown fence",
		"{\n// note\n\"a\": 1}":               "f.yaml:2: is a // comment",
		"kind: A\nb: 1\nkind: B":              "f.yaml:3: kind appears twice in one document; is a --- missing",
		"a: {{ b }}":                          "f.yaml:1: {{ }} here is a template",
		"[a]: b":                              "f.yaml:1: this key must be text",
		"a: !!int b":                          "f.yaml:1: this value is not a valid !!int",
		"a: .inf":                             "JSON cannot hold",
		"a: {<<: 1}":                          "<< takes a map",
		`{"a": 1, "a": 2}`:                    "duplicate field",
		"  a: 1\nb: 2":                        "f.yaml:",
	} {
		_, err := parse(text)
		testkit.Refused(t, err, want)
	}
}

func TestRootTakesOneDocument(t *testing.T) {
	_, err := yamldoc.Root("f.yaml", "---\na: 1\n---\nb: 1")
	testkit.Refused(t, err, "f.yaml:4: a second document")
}

func TestTextFromAFileIsNeverTakenForAToken(t *testing.T) {
	const token = "${TfToken[TOKEN.1]}"
	for _, text := range []string{
		"a: " + token,
		`{"a": "` + token + `"}`,
		"a: !!binary " + base64.StdEncoding.EncodeToString([]byte(token)),
	} {
		documents, err := parse(text)
		testkit.OK(t, err)
		testkit.Equal(t, documents[0].Data, any(map[string]any{"a": expr.Literal(token)}))
	}
}
