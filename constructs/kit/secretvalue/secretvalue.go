// Package secretvalue turns a value.Value into text for Terraform to fill in.
package secretvalue

import (
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Resolved is a value in both of the forms that Terraform resources take.
type Resolved struct {
	Text, Base64 string
	// Content is what synthesis can see of the value. It is nil for a variable or a token.
	Content []byte
}

// Resolve checks a value, and declares its variable if it has one. It refuses env and generate: see IsSupplied.
func Resolve(b *kit.Builder, field string, v value.Value) Resolved {
	checkForm(b, field, v)
	refuseSupplied(b, field, v)
	switch {
	case v.Variable != "":
		variable := tf.Variable{Type: "string", Sensitive: true, NeedsValue: !v.AllowEmpty}
		address, err := b.AddVariable(v.Variable, variable)
		b.Problems.Add(field, err)
		return Deferred(address.Text())
	case v.File != "":
		path := expr.Quote(b.TerraformPath(v.File))
		content := read(b, field, v.File)
		return Resolved{
			Text: expr.Ref("sensitive(file(%s))", path), Base64: expr.Ref("filebase64(%s)", path), Content: content,
		}
	case expr.Deferred(v.Text):
		return Deferred(v.Text)
	}
	return Resolved{Text: v.Text, Base64: expr.Base64(v.Text), Content: []byte(expr.Plain(v.Text))}
}

// Deferred returns text that only Terraform knows.
func Deferred(text string) Resolved { return Resolved{Text: text, Base64: expr.Base64(text)} }

func read(b *kit.Builder, field, name string) []byte {
	if expr.Deferred(name) {
		return nil
	}
	if info, err := b.Stat(name); err == nil && info.Size() > kube.MaxDataBytes {
		b.Problems.Field(field, "%s holds %d bytes; a Secret takes at most 1 MiB", name, info.Size())
		return nil
	}
	content, err := b.ReadFile(name)
	if err == nil {
		err = yamldoc.CheckReadable(name, content)
	}
	if err == nil && yamldoc.IsSOPS(content) {
		err = problem.InFile(problem.Position{File: name}, "is still encrypted with SOPS; decrypt it first or, "+
			"for a key from each of its entries, give it as a Secret's sopsFile")
	}
	if err != nil {
		b.Problems.Add(field, err)
		return nil
	}
	return content
}
