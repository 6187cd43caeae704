// Package expr lets ordinary Go strings carry Terraform expressions, and keeps all other text literal.
//
// A construct works with plain strings and decoded data. Where part of a value is known only to Terraform, such as a
// variable or another resource's attribute, it puts in text that stands for an expression:
//
//	url := "https://" + expr.Ref("var.host") + "/${path}"
//
// Terraform fills in var.host, and "${path}" arrives as it is written. Such a string is called deferred. It may be
// joined to others and put in maps and lists. Do not cut it, measure it, change its case or encode it: use [Base64],
// [JSON], [Digest] or [ReplaceAll], which leave to Terraform the part that they cannot do. A cdktf token is deferred in
// the same way.
//
// To go from text to an expression, use [Quote]. To go back, use [Expr.Text] or [Expr.Value]. Pass text that comes
// from a file through [Literal], so that nothing in it is taken for a token.
//
// # For fluxstack's own use
//
// [Template], [Raw], [GuardQuotes], [WithSlots] and [Unencoded] serve the code that writes a stack's files and
// snapshots, and [Token], [Source] and [ReplaceSources] the project file.
// A construct needs none of them, and they may change in any release.
package expr
