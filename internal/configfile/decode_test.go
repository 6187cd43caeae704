package configfile_test

import (
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/configfile"
	"github.com/fluxstack/fluxstack/internal/testkit"
)

type settings struct {
	Tag     string         `json:"tag"`
	Wait    *bool          `json:"wait"`
	Count   int            `json:"count"`
	Timeout time.Duration  `json:"timeout"`
	Values  map[string]any `json:"values"`
	Keys    []value.Value  `json:"keys"`
	Hidden  string         `json:"-"`
}

func decode(t *testing.T, text string) (s settings, err error) {
	root, err := configfile.Parse("f", text)
	testkit.OK(t, err)
	err = configfile.Decode("f", root, &s)
	return s, err
}

func TestTextKeepsItsSpellingAndShortFormsAreRead(t *testing.T) {
	got, err := decode(t, "{tag: 1.10, wait: no, <<: {count: 2, tag: merged}, timeout: 90s, values: {a: 1.10}, keys: [007, {file: b}]}")
	testkit.OK(t, err)
	testkit.Equal(t, got, settings{Tag: "1.10", Wait: new(false), Count: 2, Timeout: 90 * time.Second, Values: map[string]any{"a": 1.1}, Keys: []value.Value{{Text: "007"}, {File: "b"}}})
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	_, err := decode(t, "tga: a\nwait: maybe\ncount: 1.5\ntimeout: 300\nkeys: a\ntag: [a]\nHidden: a")
	testkit.Refused(t, err, "f:1: unknown key tga; did you mean tag?", "f:2: wait must be true or false", "f:3: count must be a whole number",
		"f:4: timeout must be a duration", "f:5: keys must be a list", "f:6: tag must be a single value", "f:7: unknown key Hidden; the keys here are")
}
