package expr_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestLiteralTextIsNeverDeferredAndComesBack(t *testing.T) {
	random := testkit.Random()
	for range rounds {
		text := testkit.Awkward(random)
		literal := expr.Literal(text)
		if expr.Deferred(literal) || expr.Tokens(literal) != nil || expr.Plain(literal) != text {
			t.Fatalf("%+q became %+q", text, literal)
		}
	}
}

func TestTokensAreFoundInsideExpressions(t *testing.T) {
	text := "a${TfToken[A.1]}" + expr.Ref("upper(%s)", "${TfToken[B.2]}")
	testkit.Equal(t, expr.Tokens(text), []string{"${TfToken[A.1]}", "${TfToken[B.2]}"})
}
