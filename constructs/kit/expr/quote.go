package expr

import (
	"fmt"
	"strings"
)

// Quote returns an expression that evaluates to s, whatever s holds: its text is escaped, and the expressions in it
// are kept.
func Quote(s string) Expr {
	segments := Split(s)
	if len(segments) == 1 && segments[0].Expression {
		return Expr(segments[0].Text)
	}
	var out strings.Builder
	out.WriteByte('"')
	for i, segment := range segments {
		if segment.Expression {
			out.WriteString("${" + segment.Text + "}")
		} else {
			writeLiteral(&out, stringEscaper.Replace(segment.Text), `"`, i+1 < len(segments))
		}
	}
	out.WriteByte('"')
	return Expr(out.String())
}

// stringEscaper writes the escapes that JSON and HCL strings have in common.
var stringEscaper = func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "\n", `\n`}
	for control := range rune(' ') {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04x`, control))
	}
	return strings.NewReplacer(pairs...)
}()

// writeLiteral escapes the template openers in text. Doubling works for a lone $ or %; a run of them,
// or a $ just before an interpolation, is written as a quoted string instead.
func writeLiteral(out *strings.Builder, text, quote string, beforeExpression bool) {
	quoted := func(s string) string { return "${" + quote + s + quote + "}" }
	for {
		brace := strings.IndexByte(text, '{')
		if brace < 0 {
			break
		}
		head := strings.TrimRight(text[:brace], "$%")
		signs := text[len(head):brace]
		out.WriteString(head)
		switch {
		case signs == "":
		case len(signs) == 1 && !strings.HasPrefix(text[brace:], tokenOpening):
			out.WriteString(signs + signs)
		default:
			out.WriteString(quoted(signs))
		}
		out.WriteByte('{')
		text = text[brace+1:]
	}
	if head := strings.TrimRight(text, "$%"); beforeExpression && head != text {
		text = head + quoted(text[len(head):])
	}
	out.WriteString(text)
}
