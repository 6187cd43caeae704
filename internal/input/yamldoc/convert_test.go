package yamldoc_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func parse(text string) ([]yamldoc.Document, error) {
	return yamldoc.Parse("f.yaml", text, yamldoc.Options{})
}

// readsAsKubectl compares only what kubectl's own reader accepts.
func readsAsKubectl(t *testing.T, text string) {
	t.Helper()
	want, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return
	}
	documents, err := parse(text)
	if err != nil {
		t.Errorf("%q: %v; kubectl reads %s", text, err, want)
		return
	}
	if got, _ := json.Marshal(jsondata.MapStrings(documents[0].Data, expr.Plain)); string(got) != string(want) {
		t.Errorf("%q: got %s, kubectl reads %s", text, got, want)
	}
}

func TestScalarsAndKeysReadAsInKubectl(t *testing.T) {
	scalars := strings.Split("y|No|ON|oFF|True|~|Null|0755|0o17|08|0x1F|0b11|-0b11|1_000|1e3|1e6|1.10|3.0|.5|+1|"+
		"1:30|=|2027-01-02|2027-01-02T03:04:05Z|"+
		"9007199254740993|18446744073709551615|1e30|'no'|!!str 1|!!str yes|!!int '3'|"+
		"!!float 1|!!bool yes|!!binary aGk=|!custom yes|!custom 12", "|")
	random := testkit.Random()
	for range 4000 {
		text := ""
		for range 1 + random.IntN(5) {
			text += string("00119._-+exob:"[random.IntN(14)])
		}
		scalars = append(scalars, text)
	}
	for _, scalar := range scalars {
		// kubectl sends a negative zero, which the server reads as zero.
		encoded, _ := yaml.YAMLToJSON([]byte(scalar))
		if string(encoded) == "-0" || strings.HasPrefix(scalar, "---") || strings.HasPrefix(scalar, "...") {
			continue
		}
		readsAsKubectl(t, "k: "+scalar)
		readsAsKubectl(t, scalar+": v")
	}
}

func TestQuotedTextReadsAsInKubectl(t *testing.T) {
	random := testkit.Random()
	for range 1000 {
		readsAsKubectl(t, "k: "+strconv.QuoteToASCII(testkit.Awkward(random)))
	}
}

func TestMergesReadAsInKubectl(t *testing.T) {
	for _, merge := range []string{
		"{<<: *a, p: 9}",
		"{p: 9, <<: *a}",
		"{<<: [*a, *b]}",
		"{<<: [*b, *a], q: 9}",
		"{<<: *a, <<: *b}",
		"{'<<': *a}",
		"{k: <<}",
	} {
		readsAsKubectl(t, "a: &a {p: 1, q: 2}\nb: &b {p: 3, r: 4}\nc: "+merge)
	}
}

func TestAMergeThatReadersDisagreeOnCanBeRefused(t *testing.T) {
	strictly := func(merge string) error {
		_, err := yamldoc.Parse("f", "a: &a {p: 1}\nb: &b {p: 2}\nc: "+merge, yamldoc.Options{StrictMerges: true})
		return err
	}
	for _, merge := range []string{"{<<: *a, p: 9}", "{p: 1, <<: *a}", "{q: 1, <<: [*a, *b]}"} {
		testkit.OK(t, strictly(merge))
	}
	for _, merge := range []string{"{p: 9, <<: *a}", "{<<: *a, <<: *b}"} {
		testkit.Refused(t, strictly(merge), "f:3: << sets p, which is also set above it")
	}
}
