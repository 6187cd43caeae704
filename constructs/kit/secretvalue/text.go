package secretvalue

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// readText is clean in Terraform, which reads the file itself so that no copy is made.
const readText = `sensitive(replace(replace(try(file(%s), textdecodebase64(filebase64(%[1]s), "UTF-16")), ` +
	`"\ufeff", ""), %s, "\n"))`

var (
	// lineEnd also matches where the last newline is missing, without which OpenSSH refuses a key.
	lineEnd       = regexp.MustCompile(`[ \t]*(\r\n?|\n|$)`)
	trailingSpace = regexp.MustCompile(`(?m)\S[ \t]+$`)
)

// clean drops every byte order mark: a chain joined with cat has several, and PEM readers skip a block behind one.
func clean(text string) string {
	return lineEnd.ReplaceAllString(strings.ReplaceAll(text, "\ufeff", ""), "\n")
}

// Text resolves a value that is known to be text, such as a key. A file gives the same however it was saved,
// and cannot be empty, as it is after a command that failed to write it. Content is nil for one that is refused.
func Text(b *kit.Builder, field string, v value.Value) Resolved {
	resolved, _ := resolveText(b, field, v)
	return resolved
}

func resolveText(b *kit.Builder, field string, v value.Value) (resolved Resolved, asSaved string) {
	raw := Resolve(b, field, v)
	if v.File == "" {
		return raw, ""
	}
	path := expr.Quote(b.TerraformPath(v.File))
	resolved = Deferred(expr.Ref(readText, path, expr.Quote("/"+lineEnd.String()+"/")))
	asSaved, err := yamldoc.Text(v.File, raw.Content)
	switch {
	case raw.Content == nil:
	case err != nil:
		b.Problems.Field(field, "%s is not text; save it as UTF-8, or convert it to PEM if it is DER or PKCS #12", v.File)
	case strings.TrimSpace(asSaved) == "":
		b.Problems.Field(field, "%s is empty", v.File)
	default:
		resolved.Content = []byte(clean(asSaved))
	}
	return resolved, asSaved
}

// PEM resolves a key or a certificate. A path written as text would otherwise become the Secret's value.
func PEM(b *kit.Builder, field string, v value.Value) Resolved {
	resolved := Text(b, field, v)
	if len(resolved.Content) == 0 || strings.Contains(string(resolved.Content), "-----BEGIN ") {
		return resolved
	}
	resolved.Content = nil
	if v.File != "" {
		b.Problems.Field(field, "%s is not PEM; it has no -----BEGIN line", v.File)
	} else {
		b.Problems.Field(field, "is not PEM; for a path, write {file: PATH}")
	}
	return resolved
}

// Line resolves a password or a user's name, of which a space could be a part.
func Line(b *kit.Builder, field string, v value.Value) string {
	resolved, asSaved := resolveText(b, field, v)
	if trailingSpace.MatchString(asSaved) {
		b.Problems.Field(field,
			"%s has a space at the end of a line; remove it or, if it belongs to the value, use a variable", v.File)
	}
	return chomped(v, resolved)
}

// chomped drops the newline that ends a file.
func chomped(v value.Value, resolved Resolved) string {
	if v.File == "" {
		return resolved.Text
	}
	return expr.Ref("chomp(%s)", expr.Quote(resolved.Text))
}

// Credential resolves a provider's token. It may not be literal, as it would then stand in cdk.tf.json.
func Credential(b *kit.Builder, field string, v value.Value) string {
	if v.Text != "" && !expr.Deferred(v.Text) {
		b.Problems.Field(field, "would stand in cdk.tf.json as text; give it as a variable or a file")
	}
	return chomped(v, Text(b, field, v))
}
