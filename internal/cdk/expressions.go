package cdk

import (
	"errors"
	"reflect"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// use is a reference in a user's expression. It is checked once the stack is whole.
type use struct {
	tffolder.Reference
	// hint ends the message, should the reference look like none at all.
	hint string
}

// AddExpressions checks the syntax of a project file's expressions in a config, and has synthesis check what they
// refer to. locate finds a dotted path of the config.
func (s *Stack) AddExpressions(config any, locate func(field string) problem.Position) error {
	var problems problem.List
	deepCopy("", reflect.ValueOf(config), 0, func(field string, v reflect.Value) (reflect.Value, bool) {
		if v.Kind() != reflect.String {
			return v, v.Type().Implements(reflect.TypeFor[constructs.IConstruct]())
		}
		for _, token := range expr.Tokens(v.String()) {
			if source, isOurs := expr.Source(token); isOurs {
				problems.Add("", s.addExpression(source, locate(field), expr.IsValue(v.String())))
			}
		}
		return v, true
	})
	return problems.Err()
}

// addExpression is stricter with one in free-form data, which may have been meant for a chart or for Kubernetes.
func (s *Stack) addExpression(source string, position problem.Position, isInData bool) error {
	hint := ""
	parsed, err := tffolder.ParseExpression(source, position)
	if isInData {
		hint = configfile.LiteralHint
	}
	if isInData && parsed.IsConstant {
		err = errors.New("a constant needs no expression")
	}
	if err != nil {
		return problem.InFile(position, "%v%s", err, hint)
	}
	for _, reference := range parsed.References {
		s.uses = append(s.uses, use{reference, hint})
	}
	s.changed()
	return nil
}

// Expression returns a cdktf token for an expression that a Go program gives.
func (n *Node) Expression(source string) string {
	s := n.Stack
	if err := s.addExpression(source, caller(s.Dir), false); err != nil {
		s.misuse.Add("", err)
		s.changed()
		return expr.Token(source)
	}
	if tffolder.IsReference(source) {
		return n.Token(source)
	}
	// cdktf would rewrite anything more than a reference.
	address := "local.fluxstack_expression_" + expr.Digest(expr.Literal(source), 10)
	s.locals[address] = template(source)
	return n.Token(address)
}

func template(source string) string { return "${" + tffolder.Enclosed(source) + "}" }

// Address is a block of the stack's folder, to depend on.
type Address string

// Fqn returns a token that only fluxstack's constructs take.
func (a Address) Fqn() *string { return new(expr.Token(string(a))) }

type dependable struct{ token string }

func (d *dependable) Fqn() *string { return &d.token }

// Block returns a resource, data source or module of the stack's folder, for any resource or construct to depend on.
func (n *Node) Block(address string) cdktf.ITerraformDependable {
	s := n.Stack
	if known := s.Dependables(); !slices.Contains(known, address) {
		s.misuse.At(caller(s.Dir), "there is no resource, data source or module %s%s", address, problem.Suggest(address, known))
		s.changed()
		return Address(address)
	}
	return &dependable{n.Token(address)}
}

func isOwnToken(token string) bool {
	_, isOurs := expr.Source(token)
	return isOurs
}

// resolve returns the Terraform template for each text with tokens.
func (s *Stack) resolve(texts []string) []any {
	resolved, forCdktf := make([]any, len(texts)), []string{}
	for i, text := range texts {
		replaced := expr.ReplaceSources(text, template)
		if holdsToken(replaced, "$") || replaced == text {
			forCdktf = append(forCdktf, replaced)
		} else {
			resolved[i] = replaced
		}
	}
	if len(forCdktf) == 0 {
		return resolved
	}
	answers, _ := cdktf.Tokenization_Resolve(forCdktf, &cdktf.ResolveOptions{
		Scope: s.stack, Resolver: cdktf.NewDefaultTokenResolver(cdktf.NewStringConcat()),
	}).([]any)
	for i := range resolved {
		if resolved[i] == nil && len(answers) > 0 {
			resolved[i], answers = answers[0], answers[1:]
		}
	}
	return resolved
}

// WaitsForFolder reports whether text depends on a resource or a module, as the stack's folder shows.
func (s *Stack) WaitsForFolder(text string) (waits bool) {
	folder := s.folder()
	if folder == nil {
		return false
	}
	folder.WithLocals(s.locals).Walk(plan.ReferencesIn(s.Preview(text)), func(r tffolder.Reference, _ []*tffolder.Block) bool {
		waits = waits || tffolder.IsManaged(r.Address)
		return !waits
	})
	return waits
}
