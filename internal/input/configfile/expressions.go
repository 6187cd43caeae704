package configfile

import (
	"encoding"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Where text is wanted, {expression: SOURCE} is a token. In free-form data it is one only in a stack that has a
// Terraform folder, since charts and Kubernetes have keys of that name, and earlier project files hold them.

const (
	// ExpressionKey is the only key of a map that stands for a Terraform expression.
	ExpressionKey = "expression"
	// textKey keeps a key named expression as it is: {expression: {text: a}} gives {expression: a}.
	textKey = "text"
	// folderKey names a stack's Terraform folder.
	folderKey = "terraform"
)

// The messages about expressions.
const (
	MustBeKnown = "must be known at synthesis, so it cannot be an expression"
	LiteralHint = "; for a key that is really named expression, write expression: {text: …}"
)

var (
	// knownText lists the keys whose text, or list of it, synthesis needs. A construct refuses what else it needs.
	knownText = []string{
		folderKey, "dir", "dependsOn", "platforms", "cluster", "formerName", "keepProviders", "takeOver",
		"sources", "exclude", "inline", "valuesFiles", "bundle", "variable",
	}
	// knownSections lists those of which it needs everything.
	knownSections = []string{"backend", "match", "filter", "leaveFields"}
)

// TakesExpression reports whether an expression may stand for a value of a type under a key, or in a list or map there.
func TakesExpression(key string, t reflect.Type) bool {
	return !slices.Contains(knownText, key) && standsForText(t)
}

// NeedsAll reports whether synthesis needs everything under a key, so that no expression may stand there.
func NeedsAll(key string) bool { return slices.Contains(knownSections, key) }

func standsForText(t reflect.Type) bool {
	switch reflect.Zero(reflect.PointerTo(t)).Interface().(type) {
	case *string, scalarUnmarshaler, encoding.TextUnmarshaler:
		return true
	}
	return false
}

// only returns the value of a map whose only key is the given one, or nil.
func only(node *yaml.Node, key string) *yaml.Node {
	if node.Kind != yaml.MappingNode || len(node.Content) != 2 || node.Content[0].Value != key {
		return nil
	}
	return node.Content[1]
}

func isExpression(node *yaml.Node) bool {
	source := only(node, ExpressionKey)
	return source != nil && source.Kind == yaml.ScalarNode
}

func tokenOf(expression *yaml.Node) string { return expr.Token(only(expression, ExpressionKey).Value) }

func namesFolder(stack *yaml.Node) bool {
	_, folder := yamldoc.Child(stack, folderKey)
	return stack.Kind == yaml.MappingNode && folder != nil && !isNull(folder)
}

// enter returns the decoder for a field's value.
func (d *decoder) enter(section *yaml.Node, key string) *decoder {
	inner := *d
	inner.hasFolder = d.hasFolder || namesFolder(section)
	inner.key = key
	if NeedsAll(key) {
		inner.knownSection = key
	}
	return &inner
}

// decodeExpression reports whether it has dealt with the node.
func (d *decoder) decodeExpression(node *yaml.Node, target reflect.Value, name string) bool {
	kind := target.Kind()
	switch {
	case !isExpression(node) || kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Map && !d.hasFolder:
		return false
	case d.refuses(node):
	case kind == reflect.Map:
		d.fail(node, "%s takes an expression for each of its entries, but not for all of them%s", name, LiteralHint)
	case !TakesExpression(d.key, target.Type()):
		d.fail(node, "%s %s", name, MustBeKnown)
	default:
		d.setToken(node, target)
	}
	return true
}

// refuses reports what is wrong with an expression, whatever it stands for.
func (d *decoder) refuses(node *yaml.Node) bool {
	switch {
	case d.knownSection != "":
		d.fail(node, "%s %s", d.knownSection, MustBeKnown)
	case hasOwnTag(node.Content[1]):
		d.fail(node, takenForTag, "the expression")
	default:
		return false
	}
	return true
}

func (d *decoder) setToken(node *yaml.Node, target reflect.Value) {
	token := tokenOf(node)
	switch short := target.Addr().Interface().(type) {
	case *string:
		*short = token
	case scalarUnmarshaler:
		short.UnmarshalScalar(token, expr.Expr(token).Value())
	case encoding.TextUnmarshaler:
		if err := short.UnmarshalText([]byte(token)); err != nil {
			d.fail(node, "this setting %s", MustBeKnown)
		}
	}
}

// literalUnder returns what {text: …} holds under a key named expression, or nil.
func (d *decoder) literalUnder(key, value *yaml.Node) *yaml.Node {
	if !d.hasFolder || key.Value != ExpressionKey {
		return nil
	}
	return only(value, textKey)
}

// withExpressions returns the data of a node, with a token of any type for each expression.
func (d *decoder) withExpressions(node *yaml.Node, data any) any {
	if isExpression(node) {
		d.refuses(node)
		return expr.Expr(tokenOf(node)).Value()
	}
	switch data := data.(type) {
	case []any:
		for i := range data {
			data[i] = d.withExpressions(node.Content[i], data[i])
		}
	case map[string]any:
		for key, value := range yamldoc.Pairs(node) {
			name := expr.Literal(key.Value)
			if literal := d.literalUnder(key, value); literal != nil {
				data[name], _ = yamldoc.Data(d.file, literal) // it has been read once
			} else {
				data[name] = d.withExpressions(value, data[name])
			}
		}
	}
	return data
}
