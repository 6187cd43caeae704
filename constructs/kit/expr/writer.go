package expr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Template rewrites JSON text for a Terraform JSON file, where every string and key is a template:
// literal text is escaped and markers become interpolations. resolve gives a cdktf token's expression.
//
// It is for fluxstack's own use, and not for constructs.
func Template(jsonText string, resolve func(token string) string) string {
	segments := Split(guardScanner(jsonText))
	first := segments[0]
	hasOpener := strings.Contains(first.Text, "${") || strings.Contains(first.Text, "%{")
	if len(segments) == 1 && !first.Expression && !hasOpener {
		return first.Text
	}
	var out strings.Builder
	out.Grow(len(jsonText))
	for i, segment := range segments {
		if !segment.Expression {
			writeLiteral(&out, segment.Text, `\"`, i+1 < len(segments))
			continue
		}
		expression := tokenPattern.ReplaceAllStringFunc(segment.Text, resolve)
		out.WriteString("${" + stringEscaper.Replace(expression) + "}")
	}
	return out.String()
}

var mishandled = regexp.MustCompile(`\\\\|\\r(\\n)?|\x{feff}`)

// guardScanner makes expressions of what HCL mishandles in a template: it drops a leading byte order mark,
// and takes all that follows a lone carriage return for plain text.
func guardScanner(jsonText string) string {
	if !strings.Contains(jsonText, `\r`) && !strings.Contains(jsonText, "\ufeff") {
		return jsonText
	}
	return mishandled.ReplaceAllStringFunc(jsonText, func(match string) string {
		switch match {
		case `\r`:
			return Ref(`"\r"`)
		case "\ufeff":
			return Ref(`"\ufeff"`)
		}
		return match
	})
}

// Raw resolves the tokens in text that its author wrote as a Terraform template, and escapes nothing.
//
// It is for fluxstack's own use, and not for constructs.
func Raw(s string, resolve func(token string) string) string {
	var out strings.Builder
	for _, segment := range Split(s) {
		if segment.Expression {
			segment.Text = "${" + tokenPattern.ReplaceAllStringFunc(segment.Text, resolve) + "}"
		}
		out.WriteString(segment.Text)
	}
	return out.String()
}

// joinsNext covers the characters that Unicode joins to the one after them, such as the Arabic number sign.
func joinsNext(r rune) bool {
	return r >= 0x600 && (r <= 0x605 || r >= 0x11000 && r <= 0x11fff ||
		strings.ContainsRune("\u06dd\u070f\u0890\u0891\u08e2\u0d4e", r))
}

// GuardQuotes is the last step for the text of a Terraform JSON file. HCL reads that by whole glyphs, and so would
// miss a quote or a backslash that is joined to the character before it.
//
// It is for fluxstack's own use, and not for constructs.
func GuardQuotes(jsonText string) string {
	if !strings.ContainsFunc(jsonText, joinsNext) {
		return jsonText
	}
	var out []byte
	for _, r := range jsonText {
		if !joinsNext(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

// WithSlots returns text from JSON or StrictJSON with what slot gives in place of each expression. It passes slot
// an expression for that value in JSON.
//
// It is for fluxstack's own use, and not for constructs.
func WithSlots(jsonText string, slot func(Expr) string) string {
	var out strings.Builder
	for _, segment := range Split(jsonText) {
		switch inner, isInString := strings.CutPrefix(segment.Text, encodeOpening); {
		case !segment.Expression:
			out.WriteString(segment.Text)
		case isInString:
			out.WriteString(slot(New("jsonencode(tostring(%s))", Expr(strings.TrimSuffix(inner, encodeClosing)))))
		default:
			out.WriteString(`"` + slot(Expr(segment.Text)) + `"`)
		}
	}
	return out.String()
}

// Unencoded returns the expression inside one that JSON wrapped, for people to read.
//
// It is for fluxstack's own use, and not for constructs.
func Unencoded(expression string) string {
	return strings.NewReplacer(encodeOpening, "", encodeClosing, "").Replace(expression)
}
