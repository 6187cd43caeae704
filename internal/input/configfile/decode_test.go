package configfile_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

type settings struct {
	Tag     string                 `json:"tag"`
	Wait    *bool                  `json:"wait"`
	Count   int                    `json:"count"`
	Timeout time.Duration          `json:"timeout"`
	Values  map[string]any         `json:"values"`
	Keys    []value.Value          `json:"keys"`
	Data    map[string]value.Value `json:"data"`
	Section *Embedded              `json:"section"`
	Address netip.Addr             `json:"address"`
	Scalar  spelled                `json:"scalar"`
	Hidden  string                 `json:"-"`
}

type spelled struct{ text string }

func (s *spelled) UnmarshalScalar(text string, _ any) { s.text = text }

func decode(text string) (s settings, err error) {
	root, err := configfile.Parse("f", text)
	if err == nil {
		err = configfile.Decode("f", root, &s)
	}
	return s, err
}

func TestTextKeepsItsSpellingAndShortFormsAreRead(t *testing.T) {
	got, err := decode("{tag: 1.10, wait: no, <<: {count: 2, tag: merged}, timeout: 90s, " +
		"values: {a: 1.10}, keys: [007, {file: b}]}")
	testkit.OK(t, err)
	testkit.Equal(t, got, settings{
		Tag:     "1.10",
		Wait:    new(false),
		Count:   2,
		Timeout: 90 * time.Second,
		Values:  map[string]any{"a": 1.1},
		Keys:    []value.Value{{Text: "007"}, {File: "b"}},
	})
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	_, err := decode("tga: a\nwait: maybe\ncount: 1.5\ntimeout: 300\nkeys: a\ntag: [a]\nHidden: a")
	testkit.Refused(t, err, "f:1: unknown key tga; did you mean tag?", "f:2: wait must be true or false",
		"f:3: count must be a whole number", "f:4: timeout must be a duration",
		"f:5: keys must be a list", "f:6: tag must be a single value",
		"f:7: unknown key Hidden; the keys here are")
}

func TestAValueThatYAMLWouldSwallowIsRefusedAndNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		"data:\n  a: #hunter2":        "f:2: a has no value",
		"data:\n  a: &hunter2":        "f:2: a has no value",
		"data:\n  a: null":            "f:2: a has no value",
		"keys:\n- #hunter2":           "f:2: an item of keys has no value",
		"data:\n  a: !hunter2":        "f:2: a starts with !",
		"data:\n  a: !secret hunter2": "f:2: a starts with !",
		"data:\n  a: !!binary aGk=":   "f:2: a starts with !",
		"data:\n  a: {hunter2}":       "f:2: a value starts with {",
		"data:\n  a: *hunter2!":       "f:2: a value starts with *",
		"tag: &hunter22 '*hunter2'\n# *hunter2\ndata:\n  a: *hunter22\n  b: *hunter2\n  c: d": "f:5: a value starts with *",
		"tag: !=1.0.0": "f:1: tag starts with !",
	} {
		_, err := decode(text)
		testkit.Refused(t, err, want)
		testkit.Equal(t, strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
	got, err := decode(`{data: {a: "", b: "#c"}, tag: !!str 1, wait: }`)
	testkit.OK(t, err)
	testkit.Equal(t, got, settings{Tag: "1", Data: map[string]value.Value{"a": {}, "b": {Text: "#c"}}})
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	for _, text := range []string{"data:\n  a:\u00a0b", "data:\n\u00a0\u00a0tag: b"} {
		_, err := decode(text)
		testkit.Refused(t, err, "f:2: ", "has a no-break space")
	}
}

func TestWhatCouldMeanTwoThingsOrNoneIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"section:\n  # inner: a": "f:1: section has nothing under it",
		"address: nowhere":       "f:1: address: ",
		"data:\n  {{ name }}: a": "f:2: {{ }} here is a template",
		"tag: a\ntag: b":         "f:2: key tag appears twice",
	} {
		_, err := decode(text)
		testkit.Refused(t, err, want)
	}
}

func TestTextIsNeverTakenForAToken(t *testing.T) {
	const token = "${TfToken[TOKEN.1]}"
	got, err := decode(fmt.Sprintf("{tag: %q, scalar: %[1]q, data: {%[1]q: %[1]q}}", token))
	testkit.OK(t, err)
	literal := expr.Literal(token)
	testkit.Equal(t, got, settings{
		Tag: literal, Scalar: spelled{literal}, Data: map[string]value.Value{literal: {Text: literal}},
	})
}
