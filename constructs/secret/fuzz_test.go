package secret

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func FuzzEnvFile(f *testing.F) {
	for _, seed := range []string{
		"A=1\nexport B = 'two\nlines' # note\n", `K="a\n\"$b"`, "A=1\nA=2", "K=\"open", "# note\nK=a #b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		// Any text can be a value, and cannot set another key.
		got, err := parseEnv("f", `K="`+quoting.Replace(text)+"\"\nL=last")
		testkit.OK(t, err)
		testkit.Equal(t, got, []assignment{{key: "K", value: text}, {key: "L", value: "last"}})

		plain, err := parseEnv("f", text)
		if err != nil {
			testkit.Located(t, err, "f", text)
			return
		}
		commented, err := parseEnv("f", "# it's a note\n\n"+text+"\n\n# and another")
		testkit.OK(t, err)
		testkit.Equal(t, commented, plain)
	})
}
