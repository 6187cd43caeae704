package configfile_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

type stack struct {
	settings
	Terraform string         `json:"terraform"`
	DependsOn []string       `json:"dependsOn"`
	Backend   map[string]any `json:"backend"`
}

func decodeStack(text string) (s stack, err error) {
	root, err := configfile.Parse("f", text)
	if err == nil {
		err = configfile.Decode("f", root, &s)
	}
	return s, err
}

type data = map[string]any

func TestAnExpressionIsATokenWhereTextIsWanted(t *testing.T) {
	got, err := decodeStack("tag: {expression: var.a}\nkeys: [{expression: var.b}]\ndata: {expression: c}\n" +
		"scalar: {expression: '!var.on && var.c'}")
	testkit.OK(t, err)
	testkit.Equal(t, got.settings, settings{
		Tag: expr.Token("var.a"), Keys: []value.Value{{Text: expr.Token("var.b")}},
		Data: map[string]value.Value{"expression": {Text: "c"}}, Scalar: spelled{expr.Token("!var.on && var.c")},
	})
}

func TestDataHoldsExpressionsOnlyInAStackWithAFolder(t *testing.T) {
	const values = "values: {on: {expression: var.a}, b: [{expression: x, message: m}, {expression: {text: self.ok}}]}"
	withMessage := data{"expression": "x", "message": "m"}
	got, err := decodeStack(values)
	testkit.OK(t, err)
	testkit.Equal(t, got.Values, data{
		"on": data{"expression": "var.a"}, "b": []any{withMessage, data{"expression": data{"text": "self.ok"}}},
	})
	got, err = decodeStack(values + "\nterraform: infra")
	testkit.OK(t, err)
	testkit.Equal(t, got.Values, data{
		"on": expr.Expr(expr.Token("var.a")).Value(), "b": []any{withMessage, data{"expression": "self.ok"}},
	})
}

func TestWhatSynthesisNeedsCannotBeAnExpression(t *testing.T) {
	_, err := decodeStack("terraform: infra\nwait: {expression: a}\ntimeout: {expression: a}\ndependsOn: [{expression: a}]\n" +
		"backend: {s3: {key: {expression: a}}}\nvalues: {expression: a}\nkeys: [{expression: a, allowEmpty: true}]\n" +
		"address: {expression: a}\ntag:\n  expression: !var.on")
	testkit.Refused(t, err, "f:2: wait must be known at synthesis", "f:3: timeout must be known",
		"f:4: an item of dependsOn must be known", "f:5: backend must be known", "f:6: values takes an expression for each",
		"f:7: unknown key expression; beside other keys, write text:", "f:8: this setting must be known",
		"f:10: the expression starts with !")
}

func TestAnySourceSurvivesItsTokenAndNoTextForgesOne(t *testing.T) {
	random := testkit.Random()
	for range 200 {
		source := testkit.Awkward(random)
		token := expr.Token(source)
		got, _ := expr.Source(token)
		testkit.Equal(t, got, source)
		testkit.Equal(t, expr.Tokens("a"+token+"}"), []string{token})
		testkit.Equal(t, expr.Deferred(expr.Literal(token)), false)
	}
}

func TestAnExpressionReplacesADefaultWhole(t *testing.T) {
	const defaults = "values: {a: {host: h}, b: {expression: var.b}, c: {expression: x, message: m}}"
	const own = "values: {a: {expression: var.a}, b: {host: h}, c: {expression: {text: z}}}"
	for folder, want := range map[string]data{
		"infra": {
			"a": expr.Expr(expr.Token("var.a")).Value(), "b": data{"host": "h"}, "c": data{"expression": "z", "message": "m"},
		},
		"null": {
			"a": data{"host": "h", "expression": "var.a"}, "b": data{"host": "h", "expression": "var.b"},
			"c": data{"expression": data{"text": "z"}, "message": "m"},
		},
	} {
		base, err := configfile.Parse("f", defaults+"\nterraform: "+folder)
		testkit.OK(t, err)
		over, err := configfile.Parse("f", own)
		testkit.OK(t, err)
		var got stack
		testkit.OK(t, configfile.Decode("f", configfile.Overlay(base, over), &got))
		testkit.Equal(t, got.Values, want)
	}
}
