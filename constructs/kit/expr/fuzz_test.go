package expr_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func addAwkwardPairs(f *testing.F) {
	random := testkit.Random()
	for range 20 {
		f.Add(testkit.Awkward(random), testkit.Awkward(random))
	}
}

// HCL's own parser is the judge: the text on each side of an expression must come back as it was.
func FuzzTemplate(f *testing.F) {
	addAwkwardPairs(f)
	f.Fuzz(func(t *testing.T, before, after string) {
		if !utf8.ValidString(before) || !utf8.ValidString(after) {
			return
		}
		// Terraform normalizes piece by piece, which differs only for runs of over 30 accents.
		if len(norm.NFD.String(before+after)) > 60 && !norm.NFD.IsNormalString(before+after) {
			return
		}
		for _, marker := range []string{expr.Ref("v"), "${TfToken[TOKEN.9]}"} {
			text := expr.Literal(before) + marker + expr.Literal(after)
			same(t, throughTerraform(t, text, "!"), before+"!"+after)
			same(t, throughTerraform(t, expr.Ref("%s", expr.Quote(text)), "!"), before+"!"+after)
		}
	})
}

func FuzzMarkers(f *testing.F) {
	addAwkwardPairs(f)
	f.Fuzz(func(t *testing.T, text, expression string) {
		literal := expr.Literal(text)
		testkit.Equal(t, expr.Deferred(literal), false)
		testkit.Equal(t, expr.Plain(literal), text)
		want := []expr.Segment{{Text: expression, Expression: true}}
		if text != "" {
			want = []expr.Segment{{Text: text}, want[0], {Text: text}}
		}
		testkit.Equal(t, expr.Split(literal+expr.Expr(expression).Text()+literal), want)
	})
}

func FuzzJSON(f *testing.F) {
	addAwkwardPairs(f)
	f.Fuzz(func(t *testing.T, key, text string) {
		// YAML takes keys of up to 1,024 characters, and an escape is six.
		if !utf8.ValidString(key) || !utf8.ValidString(text) || len(key) > 150 {
			return
		}
		data, want := map[string]any{expr.Literal(key): expr.Literal(text)}, map[string]string{key: text}
		testkit.Equal(t, readBack(t, data, ""), want)
		var strict map[string]string
		testkit.OK(t, json.Unmarshal([]byte(throughTerraform(t, expr.StrictJSON(data), "")), &strict))
		testkit.Equal(t, strict, want)
	})
}
