// Package secretvalue turns a value.Value into text for Terraform to fill in.
package secretvalue

import (
	"bytes"
	"os"

	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

// Resolved is a value in both of the forms that Terraform resources take.
type Resolved struct {
	Text, Base64 string
	// Content is what synthesis can see of the value. It is nil for a variable or a token.
	Content []byte
}

// Resolve checks a value, and declares its variable if it has one.
func Resolve(b *bridge.Builder, field string, v value.Value) Resolved {
	b.Problems.AtMostOne(field, map[string]bool{"text": v.Text != "", "file": v.File != "", "variable": v.Variable != ""})
	switch {
	case v.Variable != "":
		address, err := b.Variable(v.Variable, tf.Variable{Type: "string", Sensitive: true})
		b.Problems.Add(field, err)
		return Deferred(expr.Ref("%s", address))
	case v.File != "":
		path := expr.Quote(b.TerraformPath(v.File))
		return Resolved{Text: expr.Ref("sensitive(file(%s))", path), Base64: expr.Ref("filebase64(%s)", path), Content: read(b, field, v.File)}
	case expr.Deferred(v.Text):
		return Deferred(v.Text)
	}
	return Resolved{Text: v.Text, Base64: engine.Base64(v.Text), Content: []byte(expr.Plain(v.Text))}
}

// Deferred returns text that only Terraform knows.
func Deferred(text string) Resolved { return Resolved{Text: text, Base64: engine.Base64(text)} }

func read(b *bridge.Builder, field, name string) []byte {
	if expr.Deferred(name) {
		return nil
	}
	if info, err := os.Stat(b.Path(name)); err == nil && info.Size() > kube.MaxDataBytes {
		b.Problems.Field(field, "%s holds %d bytes; a Secret takes at most 1 MiB", name, info.Size())
		return nil
	}
	content, err := yamldoc.ReadBytes(name, b.Path(name))
	b.Problems.Add(field, err)
	b.Problems.Add(field, yamldoc.CheckReadable(name, content))
	return content
}

// filled is Resolve for a value that cannot be empty, as a file is after a command that failed to write it.
func filled(b *bridge.Builder, field string, v value.Value) Resolved {
	resolved := Resolve(b, field, v)
	if v.File != "" && resolved.Content != nil && len(bytes.TrimSpace(resolved.Content)) == 0 {
		b.Problems.Field(field, "%s is empty", v.File)
		resolved.Content = nil
	}
	return resolved
}

// Key resolves a key or a certificate. Content is also nil for a file that it refuses.
func Key(b *bridge.Builder, field string, v value.Value) Resolved {
	resolved := filled(b, field, v)
	// The file is sent byte for byte, and readers of PEM pass over a block whose first line has a mark.
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if v.File != "" && bytes.HasPrefix(resolved.Content, []byte(mark)) {
			b.Problems.Field(field, "%s starts with a byte order mark; save it as UTF-8 without one", v.File)
			resolved.Content = nil
		}
	}
	return resolved
}

// Line resolves a token or password. A file that holds one ends in a newline, which is no part of it.
func Line(b *bridge.Builder, field string, v value.Value) string {
	text := filled(b, field, v).Text
	if v.File != "" {
		return expr.Ref(`trimprefix(chomp(%s), "\ufeff")`, expr.Quote(text))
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
