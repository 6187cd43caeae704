package expr

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// JSON encodes decoded data as compact JSON that reads the same as YAML. Each expression in it is
// encoded by Terraform, so its value cannot change the document's structure.
//
// The data may hold map[string]any, []any, string, int64, uint64, float64, bool and nil. JSON panics on any other type.
func JSON(data any) string { return string(appendValue(make([]byte, 0, 512), data)) }

func appendValue(out []byte, data any) []byte {
	switch v := data.(type) {
	case string:
		return appendString(out, v)
	case int64:
		return strconv.AppendInt(out, v, 10)
	case bool:
		return strconv.AppendBool(out, v)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item)
		}
		return append(out, ']')
	case map[string]any:
		keys := make([]string, 0, 16)
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		out = append(out, '{')
		for i, key := range keys {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(appendString(out, key), ':')
			out = appendValue(out, v[key])
		}
		return append(out, '}')
	case nil, float64, uint64:
		encoded, _ := json.Marshal(v) // readers refuse NaN and infinity, the only values that fail
		return append(out, encoded...)
	}
	panic(fmt.Sprintf("expr.JSON: %T is not decoded data", data))
}

// These encode an expression for the inside of a JSON string. YAML would fold a raw U+0085 into a space.
const (
	encodeOpening = `replace(trimsuffix(trimprefix(jsonencode(tostring(`
	encodeClosing = `)), "\""), "\""), "\u0085", "\\u0085")`
)

func appendString(out []byte, s string) []byte {
	if !mayHoldMarker(s) {
		return append(appendText(append(out, '"'), s), '"')
	}
	if IsValue(s) {
		return append(out, Ref("jsonencode(%s)", Quote(s))...)
	}
	out = append(out, '"')
	for _, segment := range Split(s) {
		if segment.Expression {
			out = append(out, Expr(encodeOpening+segment.Text+encodeClosing).Text()...)
		} else {
			out = appendText(out, segment.Text)
		}
	}
	return append(out, '"')
}

// appendText escapes more than JSON needs: Terraform would normalize Unicode, YAML refuses some code
// points, Helm deletes "<no value>", and cdktf would resolve a token's lookalike.
func appendText(out []byte, s string) []byte {
	start := 0
	for i := 0; i < len(s); {
		c := s[i]
		if c >= ' ' && c < 0x7f && c != '"' && c != '\\' && !opensMarkup(s[i:]) {
			i++
			continue
		}
		out = append(out, s[start:i]...)
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', c)
		case r == '\n':
			out = append(out, `\n`...)
		case r <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		case norm.NFC.IsNormalString(string(r)) && norm.NFC.PropertiesString(string(r)).BoundaryBefore():
			out = utf8.AppendRune(out, r)
		default:
			// YAML has no surrogate pairs.
			out = fmt.Appendf(out, `\U%08x`, r)
		}
		i += size
		start = i
	}
	return append(out, s[start:]...)
}

func opensMarkup(s string) bool {
	return len(s) >= 9 && (s[0] == '<' && s[:9] == "<no value" || s[0] == '{' && s[:9] == tokenOpening)
}

var longEscape = regexp.MustCompile(`\\\\|\\U[0-9a-f]{8}`)

// StrictJSON is like [JSON], for text that a JSON parser will read and not a YAML one. They differ only in how they
// escape some characters above U+FFFF.
func StrictJSON(data any) string {
	text := JSON(data)
	if !strings.Contains(text, `\U`) {
		return text
	}
	return longEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, err := strconv.ParseInt(escape[2:], 16, 32)
		if err != nil {
			return escape
		}
		high, low := utf16.EncodeRune(rune(code))
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	})
}
