package tffolder

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Reference is a use of a block.
type Reference struct {
	Address string
	problem.Position
	// below holds the attributes and keys that follow the address.
	below []string
	// isTried says that try or can may catch a missing attribute.
	isTried bool
}

const providerPrefix = "provider."

// ProviderAddress is the address of a provider block, such as that of helm.main.
func ProviderAddress(reference string) string { return providerPrefix + reference }

// IsProvider reports whether the reference is to a provider block.
func (r Reference) IsProvider() bool { return strings.HasPrefix(r.Address, providerPrefix) }

// DefaultProvider returns the name of the provider, if the reference is to one with no alias.
func (r Reference) DefaultProvider() (name string, isDefault bool) {
	name, isProvider := strings.CutPrefix(r.Address, providerPrefix)
	return name, isProvider && !strings.Contains(name, ".")
}

func namesIn(traversal hcl.Traversal) (names []string) {
	for _, step := range traversal {
		name := ""
		switch step := step.(type) {
		case hcl.TraverseRoot:
			name = step.Name
		case hcl.TraverseAttr:
			name = step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String && !step.Key.IsNull() {
				name = step.Key.AsString()
			}
		}
		names = append(names, name)
	}
	return names
}

func referenceOf(traversal hcl.Traversal) Reference {
	names := namesIn(traversal)
	if names[0] == "resource" && len(names) > 1 {
		names = names[1:]
	}
	length := 2
	if names[0] == "data" || names[0] == "ephemeral" {
		length = 3
	}
	length = min(length, len(names))
	return Reference{Address: strings.Join(names[:length], "."), below: names[length:], Position: at(traversal.SourceRange())}
}

var (
	// everywhere are the names that need no block, and inBlocks those that a block or an action gives.
	everywhere = []string{"path", "terraform", "tofu"}
	inBlocks   = []string{"count", "each", "self", "action", "caller"}
	tryOrCan   = regexp.MustCompile(`\b(try|can)\(`)
)

// referencesIn leaves out what starts with one of the names to ignore.
func referencesIn(expression hcl.Expression, source []byte, ignored []string) (found []Reference) {
	for _, traversal := range expression.Variables() {
		if root := traversal.RootName(); !slices.Contains(everywhere, root) && !slices.Contains(ignored, root) {
			found = append(found, referenceOf(traversal))
		}
	}
	isTried := found != nil && tryOrCan.Match(source)
	for i := range found {
		found[i].isTried = isTried
	}
	return found
}

// InTemplate lists the references in a Terraform template. One that cannot be parsed has none.
func InTemplate(template string) []Reference {
	parsed, diagnostics := hclsyntax.ParseTemplate([]byte(template), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil
	}
	return referencesIn(parsed, nil, nil)
}

func (f *file) inExpression(expression hcl.Expression, iterators []string) []Reference {
	if f.isJSON {
		iterators = slices.Concat(iterators, iteratorsInJSON(expression))
	}
	found := referencesIn(expression, expression.Range().SliceBytes(f.content), slices.Concat(inBlocks, iterators))
	// A lone name is a keyword, as in when = destroy.
	return slices.DeleteFunc(found, func(r Reference) bool { return !strings.Contains(r.Address, ".") })
}

func (f *file) inArgument(given *hcl.Attribute, iterators []string) (found []Reference) {
	if given.Name != "depends_on" || !f.isJSON {
		if given.Name == "dynamic" && f.isJSON {
			iterators = slices.Concat(iterators, keysOf(given.Expr))
		}
		return f.inExpression(given.Expr, iterators)
	}
	// In JSON these are addresses, and not templates.
	items, _ := hcl.ExprList(given.Expr)
	for _, item := range items {
		if traversal, diagnostics := hcl.AbsTraversalForExpr(item); !diagnostics.HasErrors() {
			reference := referenceOf(traversal)
			reference.Position = at(item.Range())
			found = append(found, reference)
		}
	}
	return found
}

// inBody lists the references in a body and the blocks inside it, but for some arguments of the body itself.
func (f *file) inBody(body hcl.Body, iterators []string, except ...string) (found []Reference) {
	for _, given := range attributes(body) {
		if !slices.Contains(except, given.Name) {
			found = append(found, f.inArgument(given, iterators)...)
		}
	}
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		return found
	}
	for _, block := range native.Blocks {
		inner := iterators
		if block.Type == "dynamic" {
			inner = slices.Concat(iterators, block.Labels)
		}
		if renamed := argument(block.Body, "iterator"); renamed != nil {
			inner = append(slices.Clip(inner), hcl.ExprAsKeyword(renamed))
		}
		// The last is that of a check's data source.
		bare := map[string]string{"lifecycle": "ignore_changes", "data": "provider"}[block.Type]
		found = append(found, f.inBody(block.Body, inner, bare)...)
	}
	return found
}

// iteratorsInJSON lists the names that dynamic blocks give, anywhere in a value.
func iteratorsInJSON(value hcl.Expression) (names []string) {
	items, _ := hcl.ExprList(value)
	pairs, _ := hcl.ExprMap(value)
	for _, pair := range pairs {
		switch textOf(pair.Key) {
		case "dynamic":
			names = append(names, keysOf(pair.Value)...)
		case "iterator":
			names = append(names, textOf(pair.Value))
		}
		items = append(items, pair.Value)
	}
	for _, item := range items {
		names = append(names, iteratorsInJSON(item)...)
	}
	return names
}

// keysOf lists the keys of an object, or of each in a list.
func keysOf(value hcl.Expression) (keys []string) {
	items, _ := hcl.ExprList(value)
	for _, item := range append(items, value) {
		pairs, _ := hcl.ExprMap(item)
		for _, pair := range pairs {
			keys = append(keys, textOf(pair.Key))
		}
	}
	return keys
}

// providerIn reads a choice of provider, such as helm.main.
func providerIn(choice hcl.Expression) []Reference {
	traversals := choice.Variables() // OpenTofu allows a key after the alias
	if traversal, diagnostics := hcl.AbsTraversalForExpr(choice); !diagnostics.HasErrors() {
		traversals = []hcl.Traversal{traversal}
	}
	if len(traversals) == 0 {
		return nil
	}
	return []Reference{{Address: providerPrefix + referenceOf(traversals[0]).Address, Position: at(choice.Range())}}
}
