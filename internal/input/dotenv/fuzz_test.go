package dotenv_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/dotenv"
)

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func FuzzParse(f *testing.F) {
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
		got, err := dotenv.Parse("f", `K="`+quoting.Replace(text)+"\"\nL=last")
		testkit.OK(t, err)
		testkit.Equal(t, got, []dotenv.Assignment{{Key: "K", Value: text}, {Key: "L", Value: "last"}})

		plain, err := dotenv.Parse("f", text)
		if err != nil {
			testkit.Located(t, err, "f", text)
			return
		}
		commented, err := dotenv.Parse("f", "# it's a note\n\n"+text+"\n\n# and another")
		testkit.OK(t, err)
		testkit.Equal(t, commented, plain)
	})
}
