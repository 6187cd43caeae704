package expr

import (
	"fmt"
	"strconv"
	"strings"
)

// Expr is an expression in Terraform's language, such as var.name. Convert only source that you wrote
// yourself: [Quote] makes one from any other text.
type Expr string

// New builds an expression, with one of args in place of each %s in format: New("upper(%s)", Quote(name)).
func New(format string, args ...Expr) Expr {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg
	}
	return Expr(fmt.Sprintf(format, values...))
}

// Join puts commas between expressions, for a list or a function's arguments.
func Join(items []Expr) Expr {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return Expr(strings.Join(texts, ", "))
}

// Int returns the expression for a number.
func Int(number int) Expr { return Expr(strconv.Itoa(number)) }

// Text returns a string that stands for the expression's result, as text. It may be joined to other strings.
func (e Expr) Text() string { return mark('r', e) }

// Value returns a string that stands for the expression's result, of any type, such as a number or a list.
// It must be a field's whole value.
func (e Expr) Value() string { return mark('v', e) }

// Ref is short for New(format, args...).Text().
func Ref(format string, args ...Expr) string { return New(format, args...).Text() }

// Value is short for New(format, args...).Value().
func Value(format string, args ...Expr) string { return New(format, args...).Value() }
