package expr

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Template rewrites JSON text for a Terraform JSON file, where every string and key is a template:
// literal text is escaped and markers become interpolations. resolve gives a cdktf token's expression.
func Template(jsonText string, resolve func(token string) string) string {
	segments := Split(guardScanner(jsonText))
	if first := segments[0]; len(segments) == 1 && !first.Expression && !strings.Contains(first.Text, "${") && !strings.Contains(first.Text, "%{") {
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

// Quote returns an expression that evaluates to s.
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

// Raw resolves the tokens in text that its author wrote as a Terraform template, and escapes nothing.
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

// Digest returns text that stands for a hash of s, in as many hex digits as asked for.
func Digest(s string, digits int) string {
	literal := sha256.New()
	var expressions []Expr
	for _, segment := range Split(s) {
		if segment.Expression {
			expressions = append(expressions, Expr(segment.Text))
			segment.Text = "\x00"
		}
		literal.Write([]byte(segment.Text))
	}
	digest := hex.EncodeToString(literal.Sum(nil))[:digits]
	if expressions == nil {
		return digest
	}
	return Ref("substr(sha256(jsonencode([%s, %s])), 0, %s)", Quote(digest), Join(expressions), Int(digits))
}

// ReplaceAll replaces one character throughout s: now in its literal parts, and by Terraform in the rest.
func ReplaceAll(s string, old rune, replacement string) string {
	var out strings.Builder
	for _, segment := range Split(s) {
		if segment.Expression {
			out.WriteString(Ref("replace(%s, %s, %s)", Expr(segment.Text), Quote(string(old)), Quote(replacement)))
		} else {
			out.WriteString(Literal(strings.ReplaceAll(segment.Text, string(old), replacement)))
		}
	}
	return out.String()
}

// joinsNext covers the characters that Unicode joins to the one after them, such as the Arabic number sign.
func joinsNext(r rune) bool {
	return r >= 0x600 && (r <= 0x605 || r >= 0x11000 && r <= 0x11fff || strings.ContainsRune("\u06dd\u070f\u0890\u0891\u08e2\u0d4e", r))
}

// GuardQuotes is the last step for the text of a Terraform JSON file. HCL reads that by whole glyphs, and so would
// miss a quote or a backslash that is joined to the character before it.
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

// Base64 encodes text now, or has Terraform do it if part of the text is deferred.
func Base64(text string) string {
	if Deferred(text) {
		return Ref("base64encode(%s)", Quote(text))
	}
	return base64.StdEncoding.EncodeToString([]byte(Plain(text)))
}
