package secretvalue

import (
	"strings"

	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

// readText is yamldoc.ReadText in Terraform, which reads the file itself so that no copy is made. Every byte
// order mark goes, since a chain joined with cat has several, and PEM readers pass over a block behind one.
const readText = `sensitive(replace(replace(try(file(%s), textdecodebase64(filebase64(%[1]s), "UTF-16")), "\ufeff", ""), "/\r\n?/", "\n"))`

// Text resolves a value that is known to be text, such as a key. A file gives the same however it was saved,
// and cannot be empty, as it is after a command that failed to write it. Content is nil for one that is refused.
func Text(b *bridge.Builder, field string, v value.Value) Resolved {
	raw := Resolve(b, field, v)
	if v.File == "" {
		return raw
	}
	resolved := Deferred(expr.Ref(readText, expr.Quote(b.TerraformPath(v.File))))
	text, err := yamldoc.Text(v.File, raw.Content)
	switch {
	case raw.Content == nil:
	case err != nil:
		b.Problems.Field(field, "%s is not text; save it as UTF-8, or convert it to PEM if it is DER or PKCS #12", v.File)
	case strings.TrimSpace(text) == "":
		b.Problems.Field(field, "%s is empty", v.File)
	default:
		resolved.Content = []byte(strings.ReplaceAll(text, "\ufeff", ""))
	}
	return resolved
}

// Line resolves a token or password. A file that holds one ends in a newline, which is no part of it.
func Line(b *bridge.Builder, field string, v value.Value) string {
	text := Text(b, field, v).Text
	if v.File != "" {
		return expr.Ref("chomp(%s)", expr.Quote(text))
	}
	return text
}

// Credential resolves a provider's token. It may not be literal, as it would then stand in cdk.tf.json.
func Credential(b *bridge.Builder, field string, v value.Value) string {
	if v.Text != "" && !expr.Deferred(v.Text) {
		b.Problems.Field(field, "would stand in cdk.tf.json as text; give it as a variable or a file")
	}
	return Line(b, field, v)
}
