package dotenv_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/dotenv"
)

func TestValuesAreReadWithNothingExpanded(t *testing.T) {
	for text, want := range map[string]string{
		"# note\n\nK=a=b": "a=b", "export K = a b  # note\n": "a b", "K=pa$HOME#x": "pa$HOME#x", "K=": "", `K=a\n"`: `a\n"`,
		`K="a\n\"#\\" # note`: "a\n\"#\\", `K='a\n $b'`: `a\n $b`, "K=\"one\nB=two\"\n": "one\nB=two",
	} {
		got, err := dotenv.Parse("f", text)
		testkit.OK(t, err)
		testkit.Equal(t, got, []dotenv.Assignment{{Key: "K", Value: want}})
	}
}

func TestFaultsGiveTheirLineAndNoValue(t *testing.T) {
	_, err := dotenv.Parse("f", "A='1\n2'\nhunter2\nA=hunter2\nsops_mac=x\nB=\"hunter2")
	testkit.Refused(t, err, "f:3: is not KEY=value", "f:4: A is already set on line 1", "f:5: is still encrypted",
		"f:6: the quote")
	testkit.Equal(t, strings.Contains(err.Error(), "hunter2"), false)
}
