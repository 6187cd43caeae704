package configfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

type fuzzedConfig struct {
	Text   string                  `json:"t"`
	Count  int                     `json:"c"`
	Wait   *bool                   `json:"w"`
	Limit  time.Duration           `json:"d"`
	Values map[string]any          `json:"v"`
	List   []fuzzedConfig          `json:"l"`
	Named  map[string]fuzzedConfig `json:"m"`
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"t: 1.10\nc: 3\nw: no\nd: 5m\nl: [{t: a}]\nm: {a: {c: x}}", "v: {a: &a {b: 1, c: 2}, d: {b: 3, <<: *a, c: 4}}",
		"v: {a: &a {b: 1}, c: {<<: [*a, {b: 2}]}}", "v: {yes: 1, 010: 2, a: {on: ~}}", "t: !tag a\nunknown: 1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := yamldoc.Text("f", []byte(saved))
		if err != nil || strings.ContainsAny(text, "\u0085\u2028\u2029") {
			return
		}
		flat, err := configfile.Parse("f", text)
		if err != nil || flat == nil {
			return
		}
		// Values mean the same in the project file as in a file of their own, if both are accepted.
		documents, fileErr := yamldoc.Parse("f", text, yamldoc.Options{StrictMerges: true})
		if got, err := yamldoc.Data("f", flat); err == nil && fileErr == nil && len(documents) == 1 {
			testkit.Equal(t, got, documents[0].Data)
		}
		if err := configfile.Decode("f", flat, &fuzzedConfig{}); err != nil {
			testkit.Located(t, err, "f", text+"\n")
		}
	})
}
