package yamldoc_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestInputPastTheLimitsIsRefusedWithoutBeingExpanded(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		bomb:         "aliases expand past the limit",
		"a: &a [*a]": "f.yaml:1: this alias is inside the value",
		// Each document is within the limit.
		strings.Repeat(bomb[:strings.Index(bomb, "a15:")]+"---\n", 300): "aliases expand past the limit of 8 MiB",
		strings.Repeat("[", 100000):                                     "nests deeper than the limit",
		strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300):   "nests deeper than the limit",
	} {
		_, err := parse(text)
		testkit.Refused(t, err, want)
	}
}

func TestDepthIsLimitedInEveryFileAndThroughAliases(t *testing.T) {
	nested := func(levels int, inner string) string {
		return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
	}
	_, err := parse(nested(yamldoc.MaxDepth, "a"))
	testkit.OK(t, err)
	for _, text := range []string{
		nested(yamldoc.MaxDepth+1, "a"),
		"a: &a " + nested(150, "x") + "\nb: " + nested(150, "*a"),
	} {
		_, err := parse(text)
		testkit.Refused(t, err, "nests deeper than the limit")
		_, err = yamldoc.Root("f", text)
		testkit.Refused(t, err, "nests deeper than the limit")
	}
}

func TestTheLimitsReachYAMLInOtherEncodingsAndInsideText(t *testing.T) {
	const cycle = "a: &a [*a]"
	var textInText strings.Builder
	for level := range yamldoc.MaxDepth + 2 {
		textInText.WriteString(strings.Repeat(" ", level) + "- |\n")
	}
	textInText.WriteString(strings.Repeat(" ", yamldoc.MaxDepth+2) + "a*")
	inBase64 := "k: !!binary " + base64.StdEncoding.EncodeToString([]byte(cycle))
	for content, want := range map[string]string{
		inUTF16(t, "b: 1\n---\n"+cycle): "f:3: this alias is inside",
		inBase64:                        "f:1: in this text, this alias is inside",
		textInText.String():             "f:1: in this text, nests deeper than the limit",
	} {
		testkit.Refused(t, yamldoc.CheckLimits("f", []byte(content), 1<<20), want)
	}
}
