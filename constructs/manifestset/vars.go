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
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// VarType is what a variable becomes where ${name} is a whole, unquoted value. Anywhere else it is text.
type VarType string

// The types of variable.
const (
	StringType VarType = "string"
	NumberType VarType = "number"
	BoolType   VarType = "bool"
)

// Var is the value of a variable. In the project file, a plain scalar is a literal of its own type.
type Var struct {
	// Text is a literal. In Go it may hold cdktf tokens.
	Text string `json:"text"`
	// Variable names a Terraform variable, which is declared for you.
	Variable string `json:"variable"`
	// Type is string, the default, number or bool.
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
	if _, isString := value.(string); !isString && expr.JSON(value) == text {
		v.Type = NumberType
		if _, isBool := value.(bool); isBool {
			v.Type = BoolType
		}
	}
}

type variable struct {
	text  string
	whole any
	used  bool
}

type variables map[string]*variable

var (
	validName = regexp.MustCompile(`^[\w.-]+$`)
	reference = regexp.MustCompile(`\$?\$\{[\w.-]+\}`)
)

func declare(b *kit.Builder, vars map[string]Var) variables {
	declared := variables{}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		v, field := vars[name], "vars."+name
		if !validName.MatchString(name) {
			b.Problems.Field(field, "a name takes letters, digits, '_', '.' and '-'")
		}
		problem.OneOf(&b.Problems, field+".type", v.Type, StringType, NumberType, BoolType)
		b.Problems.AtMostOne(field, map[string]bool{"text": v.Text != "", "variable": v.Variable != ""})
		text, kind := v.Text, cmp.Or(v.Type, StringType)
		if v.Variable != "" {
			address, err := b.AddVariable(v.Variable, tf.Variable{Type: string(kind), Sensitive: v.Sensitive, NeedsValue: !v.AllowEmpty})
			b.Problems.Add(field, err)
			text = address.Text()
		}
		declared[name] = &variable{text: text, whole: typed(b, field, text, kind)}
	}
	return declared
}

func typed(b *kit.Builder, field, text string, kind VarType) any {
	switch {
	case kind == StringType:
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

// substitute returns a copy of data with the variables put in. It works on parsed values, so no variable
// can change the structure. Two keys that become one are reported.
func (vars variables) substitute(data any, collided func(key string)) any {
	switch v := data.(type) {
	case yamldoc.Placeholder:
		if found := vars[string(v[2:len(v)-1])]; found != nil {
			found.used = true
			return found.whole
		}
		return string(v)
	case string:
		return vars.inText(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = vars.substitute(item, collided)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			key = vars.inText(key)
			if _, taken := fields[key]; taken {
				collided(key)
			}
			fields[key] = vars.substitute(value, collided)
		}
		return fields
	}
	return data
}

// inText touches only declared names, so a script's own variables survive. $${name} gives ${name}.
func (vars variables) inText(text string) string {
	if len(vars) == 0 || !strings.Contains(text, "${") {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		found := vars[strings.Trim(match, "${}")]
		switch {
		case found == nil:
			return match
		case strings.HasPrefix(match, "$$"):
			return match[1:]
		}
		found.used = true
		return found.text
	})
}
