package expr

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// Base64 encodes text now, or has Terraform do it if part of the text is deferred.
func Base64(text string) string {
	if Deferred(text) {
		return Ref("base64encode(%s)", Quote(text))
	}
	return base64.StdEncoding.EncodeToString([]byte(Plain(text)))
}

// Digest returns a hash of s in hex, cut to digits, which is at most 64. If s is deferred, so is the hash.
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
