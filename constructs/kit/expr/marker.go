package expr

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
)

const tokenOpening = "{TfToken["

// An expression travels inside a string as a marker: a cdktf token, or one of ours. Ours are made of letters and
// digits, so they pass through any encoder, and hold a random nonce, so no file can forge one.
var (
	nonce = "zz" + rand.Text()[:16]
	// lookalike stands for tokenOpening in text that must not be taken for a token.
	lookalike = nonce + "lz"

	tokenPattern  = regexp.MustCompile(`\$\{TfToken\[[\w:.-]+\]\}`)
	ownPattern    = regexp.MustCompile(nonce + `[rv][0-9a-f]*z`)
	markerPattern = regexp.MustCompile(ownPattern.String() + "|" + tokenPattern.String())
)

func mark(kind rune, expression Expr) string {
	return nonce + string(kind) + hex.EncodeToString([]byte(expression)) + "z"
}

// Literal protects text that looks like a cdktf token, so that it reaches the cluster as it is written.
// Use it on all text that comes from a file.
func Literal(text string) string { return strings.ReplaceAll(text, tokenOpening, lookalike) }

// Plain undoes [Literal], for text that leaves the program without passing through Terraform.
func Plain(text string) string { return strings.ReplaceAll(text, lookalike, tokenOpening) }

// Deferred reports whether part of s is known only to Terraform, so that s cannot be checked at synthesis.
func Deferred(s string) bool { return mayHoldMarker(s) && markersIn(s).MatchString(s) }

// IsValue reports whether s was made by [Expr.Value], and so may stand for something other than a string.
func IsValue(s string) bool { return strings.HasPrefix(s, nonce+"v") }

func mayHoldMarker(s string) bool {
	return strings.Contains(s, nonce) || strings.Contains(s, tokenOpening)
}

// markersIn picks a pattern with a literal prefix where one will do, since regexp then skips straight to it.
func markersIn(s string) *regexp.Regexp {
	switch {
	case !strings.Contains(s, tokenOpening):
		return ownPattern
	case !strings.Contains(s, nonce):
		return tokenPattern
	}
	return markerPattern
}

// Segment is a run of literal text, or one expression. An expression may itself hold cdktf tokens.
type Segment struct {
	// Text is the literal text, or the expression's source.
	Text string
	// Expression tells which.
	Expression bool
}

// Split cuts s into literal text and expressions, in order. Literal text comes back as [Plain] gives it.
func Split(s string) []Segment {
	if !mayHoldMarker(s) {
		return []Segment{{Text: s}}
	}
	var segments []Segment
	end := 0
	for _, match := range markersIn(s).FindAllStringIndex(s, -1) {
		if match[0] > end {
			segments = append(segments, Segment{Text: Plain(s[end:match[0]])})
		}
		end = match[1]
		expression := s[match[0]:end]
		if encoded, ours := strings.CutPrefix(expression, nonce); ours {
			decoded, _ := hex.DecodeString(encoded[1 : len(encoded)-1])
			expression = string(decoded)
		}
		segments = append(segments, Segment{Text: expression, Expression: true})
	}
	if end < len(s) {
		segments = append(segments, Segment{Text: Plain(s[end:])})
	}
	return segments
}

// Tokens lists the cdktf tokens in s, those inside expressions too.
func Tokens(s string) []string {
	var tokens []string
	for _, segment := range Split(s) {
		if segment.Expression {
			tokens = append(tokens, tokenPattern.FindAllString(segment.Text, -1)...)
		}
	}
	return tokens
}
