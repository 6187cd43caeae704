package synthtest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// render returns the text of a Terraform template, with show's stand-in for each interpolation.
func render(template string, show func(expression string) string) string {
	if !strings.Contains(template, "${") && !strings.Contains(template, "%{") {
		return template
	}
	parsed, faults := hclsyntax.ParseTemplate([]byte(template), "", hcl.InitialPos)
	whole, isTemplate := parsed.(*hclsyntax.TemplateExpr)
	if faults.HasErrors() || !isTemplate {
		return template
	}
	var text strings.Builder
	for _, part := range whole.Parts {
		if value, faults := part.Value(nil); !faults.HasErrors() && value.Type() == cty.String {
			text.WriteString(value.AsString())
		} else {
			text.WriteString(show(string(part.Range().SliceBytes([]byte(template)))))
		}
	}
	return text.String()
}

// readData undoes the escaping in Terraform JSON.
func readData(data any) any {
	return jsondata.MapStrings(data, func(s string) string {
		return render(s, func(expression string) string { return "${" + expression + "}" })
	})
}

// readDocument turns a template that yields YAML into data, or leaves it as text if it yields none.
func readDocument(template string) any {
	var expressions []string
	text := render(template, func(expression string) string {
		expressions = append(expressions, "${"+expr.Unencoded(expression)+"}")
		return standInFor(len(expressions) - 1)
	})
	data, isMap := parse(text).(map[string]any)
	if !isMap {
		return template
	}
	// A generated chart takes the objects that hold expressions as documents inside its values.
	if deferred, ok := kube.Map(data).Get("objects", "deferred").([]any); ok {
		for i, list := range deferred {
			deferred[i] = parse(fmt.Sprint(list))
		}
	}
	return withExpressions(data, expressions)
}

// A stand-in keeps the place of an expression while a document is parsed.
var standIn = regexp.MustCompile(`synthtest(\d+)expression`)

func standInFor(index int) string { return fmt.Sprintf("synthtest%dexpression", index) }

func withExpressions(data any, expressions []string) any {
	return jsondata.MapStrings(data, func(s string) string {
		return standIn.ReplaceAllStringFunc(s, func(match string) string {
			if i, _ := strconv.Atoi(standIn.FindStringSubmatch(match)[1]); i < len(expressions) {
				return expressions[i]
			}
			return match
		})
	})
}

func parse(text string) any {
	documents, err := yamldoc.Parse("", text, yamldoc.Options{Tokens: true})
	if err != nil || len(documents) != 1 {
		return text
	}
	return documents[0].Data
}
