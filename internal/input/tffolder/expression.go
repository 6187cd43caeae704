package tffolder

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

var plainReference = regexp.MustCompile(`^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*|\[\d+\])+$`)

// IsReference reports whether an expression only names something, as module.db.host does.
func IsReference(source string) bool { return plainReference.MatchString(source) }

// Enclosed returns an expression in a form that can stand inside any other.
func Enclosed(source string) string {
	source = strings.TrimSpace(source)
	switch {
	case IsReference(source):
		return source
	case strings.ContainsAny(source, "#\n") || strings.Contains(source, "//"):
		// A comment or a heredoc needs its line to end.
		return "(" + source + "\n)"
	}
	return "(" + source + ")"
}

// Expression is what a user's expression refers to.
type Expression struct {
	References []Reference
	// IsConstant is true for a bare number, true, false or null.
	IsConstant bool
}

// ParseExpression checks an expression's syntax. Its references get the position.
func ParseExpression(source string, position problem.Position) (Expression, error) {
	switch trimmed := strings.TrimSpace(source); {
	case trimmed == "":
		return Expression{}, errors.New("the expression is empty")
	case strings.HasPrefix(trimmed, "${"):
		return Expression{}, errors.New(`write the expression without ${ }, or put it in Terraform's quotes: '"${a}-${b}"'`)
	}
	parsed, diagnostics := hclsyntax.ParseExpression([]byte(source+"\n"), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return Expression{}, fmt.Errorf("this is no Terraform expression: %s",
			strings.TrimSuffix(diagnostics[0].Detail, "."))
	}
	_, isConstant := parsed.(*hclsyntax.LiteralValueExpr)
	references := referencesIn(parsed, []byte(source), nil)
	for i := range references {
		references[i].Position = position
	}
	return Expression{References: references, IsConstant: isConstant}, nil
}

// Fault says what is wrong with a reference, or returns "". known holds the addresses of all the stack's blocks.
func (m *Module) Fault(r Reference, known map[string]bool) string {
	if _, isDefault := r.DefaultProvider(); isDefault {
		return ""
	}
	if !known[r.Address] {
		return "the stack has no " + Describe(r.Address) + suggest(r.Address, known)
	}
	call := m.Blocks[r.Address]
	if call == nil || call.called == nil || r.isTried {
		return ""
	}
	output := call.output(r)
	if output == "" || call.called.Blocks["output."+output] != nil {
		return ""
	}
	outputs := slices.Collect(maps.Keys(call.called.feeds))
	return fmt.Sprintf("%s has no output %s%s", r.Address, output, problem.Suggest(output, outputs))
}

// suggest prefers a name of the same kind, and compares it without the part that all of those share.
func suggest(wrong string, known map[string]bool) string {
	prefix := wrong[:strings.LastIndex(wrong, ".")+1]
	if firstWord(wrong) == "provider" {
		prefix = providerPrefix
	}
	var names, others []string
	for address := range known {
		if name, isAlike := strings.CutPrefix(address, prefix); isAlike {
			names = append(names, name)
		} else if word := firstWord(address); word != "output" && word != "provider" {
			others = append(others, address)
		}
	}
	hint := problem.Suggest(strings.TrimPrefix(wrong, prefix), names)
	switch {
	case hint == "":
		return problem.Suggest(wrong, others)
	case prefix == providerPrefix:
		return hint
	}
	return strings.Replace(hint, "mean ", "mean "+prefix, 1)
}
