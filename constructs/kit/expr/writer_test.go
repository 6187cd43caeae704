package expr_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/unicode/norm"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

const rounds = 3000

// terraform evaluates expressions with v set, and with the functions that expr writes.
func terraform(v string) *hcl.EvalContext {
	return &hcl.EvalContext{
		Variables: map[string]cty.Value{"v": cty.StringVal(v)},
		Functions: map[string]function.Function{
			"replace": stdlib.ReplaceFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
			"jsonencode": stdlib.JSONEncodeFunc, "tostring": stdlib.MakeToFunc(cty.String),
		},
	}
}

// throughTerraform writes text into Terraform JSON, and returns what HCL makes of it.
func throughTerraform(t *testing.T, text, v string) string {
	t.Helper()
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	testkit.OK(t, encoder.Encode(text))
	template := expr.Template(encoded.String(), func(string) string { return "v" })
	parsed, faults := hcljson.ParseExpression([]byte(expr.GuardQuotes(template)), "")
	result, more := parsed.Value(terraform(v))
	faults = faults.Extend(more)
	if faults.HasErrors() {
		t.Fatalf("%s: %v", template, faults)
	}
	return result.AsString()
}

// mixtures yields text with expressions in it, the value of v, and what the text stands for.
func mixtures(yield func(text, v, want string)) {
	random := testkit.Random()
	for range rounds {
		v := norm.NFC.String(testkit.Awkward(random))
		var text, want string
		for range 1 + random.IntN(3) {
			literal := testkit.Awkward(random)
			text, want = text+expr.Literal(literal), want+literal
			if marker := []string{expr.Ref("v"), "${TfToken[TOKEN.9]}", ""}[random.IntN(3)]; marker != "" {
				text, want = text+marker, want+v
			}
		}
		yield(text, v, want)
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if norm.NFC.String(got) != norm.NFC.String(want) {
		t.Fatalf("got  %+q\nwant %+q", got, want)
	}
}

func TestAnyTextSurvivesATemplate(t *testing.T) {
	mixtures(func(text, v, want string) { same(t, throughTerraform(t, text, v), want) })
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	mixtures(func(text, v, want string) {
		same(t, throughTerraform(t, expr.Ref("%s", expr.Quote(text)), v), want)
	})
}

func TestReplaceAllReachesLiteralsAndExpressions(t *testing.T) {
	mixtures(func(text, v, want string) {
		same(t, throughTerraform(t, expr.ReplaceAll(text, '$', "$$"), v), strings.ReplaceAll(want, "$", "$$"))
	})
}

func TestRawEscapesNothing(t *testing.T) {
	testkit.Equal(t, expr.Raw("${a} ${TfToken[TOKEN.1]}", func(string) string { return "b" }), "${a} ${b}")
}

func TestADigestIsDeferredOnlyWithItsText(t *testing.T) {
	testkit.Equal(t, expr.Digest("abc", 8), "ba7816bf")
	testkit.Equal(t, expr.Deferred(expr.Digest("abc"+expr.Ref("v"), 8)), true)
}
