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
		if literal := expr.Literal(text); expr.Deferred(literal) || expr.Tokens(literal) != nil || expr.Plain(literal) != text {
			t.Fatalf("%+q became %+q", text, literal)
		}
	}
}

func TestTokensAreFoundInsideExpressions(t *testing.T) {
	testkit.Equal(t, expr.Tokens("a${TfToken[A.1]}"+expr.Ref("upper(%s)", "${TfToken[B.2]}")), []string{"${TfToken[A.1]}", "${TfToken[B.2]}"})
}
