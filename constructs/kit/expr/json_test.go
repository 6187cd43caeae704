package expr_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func readBack(t *testing.T, data any, v string) map[string]string {
	t.Helper()
	var read map[string]string
	document := throughTerraform(t, expr.JSON(data), v)
	if err := yaml.UnmarshalStrict([]byte(document), &read); err != nil {
		t.Fatalf("%+q: %v", document, err)
	}
	return read
}

func TestLiteralKeysAndValuesReachYAMLByteForByte(t *testing.T) {
	random := testkit.Random()
	for range rounds {
		key, text := testkit.Awkward(random), testkit.Awkward(random)
		got := readBack(t, map[string]any{expr.Literal(key): expr.Literal(text)}, "")
		testkit.Equal(t, got, map[string]string{key: text})
		if t.Failed() {
			return
		}
	}
}

func TestAnExpressionCannotChangeTheStructure(t *testing.T) {
	mixtures(func(text, v, want string) {
		// Terraform's jsonencode leaves these raw, and YAML then refuses the whole document.
		if strings.ContainsAny(v, "\x7f\uffff") {
			return
		}
		read := readBack(t, map[string]any{"key": text}, v)
		testkit.Equal(t, len(read), 1)
		same(t, read["key"], want)
	})
}

func TestJSONIsCompactSortedAndExact(t *testing.T) {
	data := map[string]any{
		"b": []any{int64(9007199254740993), uint64(1 << 63), 0.5, true, nil}, "a": map[string]any{}, "c": "<no value>",
	}
	testkit.Equal(t, expr.JSON(data),
		`{"a":{},"b":[9007199254740993,9223372036854775808,0.5,true,null],"c":"\u003cno value>"}`)
}
