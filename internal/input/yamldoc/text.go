package yamldoc

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// decodeLeniently follows a byte order mark, and leaves all other bytes as they are.
func decodeLeniently(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // its decoders replace what is invalid
	return string(decoded)
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes a file as UTF-8, or as its byte order mark says, with Unix line ends.
func Text(name string, content []byte) (string, error) {
	if err := CheckReadable(name, content); err != nil {
		return "", err
	}
	text := decodeLeniently(content)
	if strings.Contains(text, "\r") {
		text = newlines.Replace(text)
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		position := problem.Position{File: name, Line: 1 + strings.Count(text[:bad], "\n")}
		return "", problem.InFile(position, "is not UTF-8 text; save it as UTF-8")
	}
	return text, nil
}
