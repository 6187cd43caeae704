package manifestset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// VarType is what a variable becomes where ${name} is a whole, unquoted value. Anywhere else it is text.
type VarType string

// The types of variable.
const (
	StringType VarType = "string"
	NumberType VarType = "number"
	BoolType   VarType = "bool"
	// AnyType keeps the type of a Terraform expression or variable, such as a list.
	AnyType VarType = "any"
)

// Var is the value of a variable. In the project file, a plain scalar is a literal of its own type.
type Var struct {
	// Text is a literal. In Go it may hold cdktf tokens.
	Text string `json:"text"`
	// Variable names a Terraform variable, which is declared for you.
	Variable string `json:"variable"`
	// Type is string, number, bool or any. The default is string, and for a lone expression any.
	Type VarType `json:"type"`
	// Sensitive hides the Terraform variable in plans. Outside a Secret it is still in state.
	Sensitive bool `json:"sensitive"`
	// AllowEmpty lets a Terraform variable that a Secret uses be empty. By default that fails the plan.
	AllowEmpty bool `json:"allowEmpty"`
}

// Text returns a string, which may hold cdktf tokens.
func Text(text string) Var { return Var{Text: text} }

// Int returns a number.
func Int(number int) Var { return Var{Text: strconv.Itoa(number), Type: NumberType} }

// Variable returns the value of a Terraform variable of type string.
func Variable(name string) Var { return Var{Variable: name} }

// UnmarshalScalar reads the project file's short form. A number that would not print as it was written,
// such as 1.10, stays text.
func (v *Var) UnmarshalScalar(text string, value any) {
	*v = Text(text)
	whole, isString := value.(string)
	if expr.IsValue(whole) {
		v.Type = AnyType
	}
	if !isString && expr.JSON(value) == text {
		v.Type = NumberType
		if _, isBool := value.(bool); isBool {
			v.Type = BoolType
		}
	}
}

var validName = regexp.MustCompile(`^[\w.-]+$`)

func declare(b *kit.Builder, vars map[string]Var) map[string]manifest.Var {
	declared := map[string]manifest.Var{}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		v, field := vars[name], "vars."+name
		if !validName.MatchString(name) {
			b.Problems.Field(field, "a name takes letters, digits, '_', '.' and '-'")
		}
		problem.OneOf(&b.Problems, field+".type", v.Type, StringType, NumberType, BoolType, AnyType)
		b.Problems.AtMostOne(field, map[string]bool{"text": v.Text != "", "variable": v.Variable != ""})
		text, kind := v.Text, cmp.Or(v.Type, StringType)
		if v.Variable != "" {
			variable := tf.Variable{Type: string(kind), Sensitive: v.Sensitive, NeedsValue: !v.AllowEmpty}
			address, err := b.AddVariable(v.Variable, variable)
			b.Problems.Add(field, err)
			text = address.Text()
		} else {
			b.Refuse("is for a Terraform variable; write {variable: NAME} in place of the text", map[string]bool{
				field + ".sensitive": v.Sensitive, field + ".allowEmpty": v.AllowEmpty,
			})
		}
		declared[name] = manifest.Var{Text: text, Whole: typed(b, field, text, kind)}
	}
	return declared
}

func typed(b *kit.Builder, field, text string, kind VarType) any {
	switch {
	case kind == AnyType && expr.Deferred(text):
		return expr.Quote(text).Value()
	case kind == StringType || kind == AnyType:
		return text
	case expr.Deferred(text):
		return expr.Value("to%s(%s)", expr.Expr(kind), expr.Quote(text))
	case kind == BoolType && (text == "true" || text == "false"):
		return text == "true"
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && kind == NumberType {
		return whole
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || kind != NumberType || strings.ContainsAny(text, "nN") {
		b.Problems.Field(field, "%q is not a %s", text, kind)
		return nil
	}
	return jsondata.Number(number)
}
