package tfdoc_test

import (
	"bytes"
	"testing"
	"unicode"

	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func TestNoCharacterHidesAQuoteFromTerraform(t *testing.T) {
	var texts []any
	for r := range rune(0x20000) {
		if unicode.In(r, unicode.Cf, unicode.Lo) && !unicode.In(r, unicode.Han, unicode.Hangul) {
			texts = append(texts, string(r), string(r)+`"`)
		}
	}
	var file bytes.Buffer
	testkit.OK(t, tfdoc.Write(&file, map[string]any{"texts": texts}))
	parsed, faults := hcljson.ParseExpression(file.Bytes(), "")
	value, more := parsed.Value(nil)
	if faults = faults.Extend(more); faults.HasErrors() {
		t.Fatal(faults)
	}
	testkit.Equal(t, value.GetAttr("texts").LengthInt(), len(texts))
}
