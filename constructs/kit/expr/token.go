package expr

import (
	"encoding/hex"
	"regexp"
)

// A user's expression travels as a token that cdktf has never seen. So it needs no Node, and is treated like any token:
// it may be sensitive, and what holds it waits for what it refers to.
const sourceOpening = "$" + tokenOpening + "expression."

var sourcePattern = regexp.MustCompile(regexp.QuoteMeta(sourceOpening) + `([0-9a-f]*)\]\}`)

// Token returns a token for an expression that a user wrote. cdktf cannot resolve it.
//
// It is for fluxstack's own use, and not for constructs.
func Token(source string) string { return sourceOpening + hex.EncodeToString([]byte(source)) + "]}" }

// ReplaceSources returns s with what replace gives for the source of each token from [Token].
//
// It is for fluxstack's own use, and not for constructs.
func ReplaceSources(s string, replace func(source string) string) string {
	return sourcePattern.ReplaceAllStringFunc(s, func(token string) string {
		source, _ := Source(token)
		return replace(source)
	})
}

// Source returns the source of the first token from [Token] in s.
//
// It is for fluxstack's own use, and not for constructs.
func Source(s string) (source string, found bool) {
	match := sourcePattern.FindStringSubmatch(s)
	if match == nil {
		return "", false
	}
	decoded, _ := hex.DecodeString(match[1])
	return string(decoded), true
}
