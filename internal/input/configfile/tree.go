package configfile

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

// Parse returns a file's one document with aliases and << keys spelled out, or nil if it has none.
func Parse(name, text string) (*yaml.Node, error) {
	root, err := yamldoc.Root(name, text)
	if err != nil || root == nil {
		return nil, err
	}
	return yamldoc.Flatten(name, root)
}

// isBlank is true for a null that is not spelled out.
func isBlank(node *yaml.Node) bool { return isNull(node) && node.Value == "" }

// Overlay lays one tree over another: maps merge, a spelled-out null removes a key, and all else is replaced.
// Unlike jsondata.Merge, it keeps each value's line and spelling, and tells a blank from a null.
func Overlay(base, over *yaml.Node) *yaml.Node {
	merged := overlay(base, over, false)
	if namesFolder(merged) {
		return overlay(base, over, true)
	}
	return merged
}

// overlay takes an expression for a single value, in a stack that has a folder.
func overlay(base, over *yaml.Node, hasFolder bool) *yaml.Node {
	if base.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode || hasFolder && (isExpression(base) || isExpression(over)) {
		return over
	}
	merged := *over
	merged.Content = nil
	for key, value := range yamldoc.Pairs(base) {
		if _, replacement := yamldoc.Child(over, key.Value); replacement == nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	for key, value := range yamldoc.Pairs(over) {
		switch _, below := yamldoc.Child(base, key.Value); {
		case below == nil:
			merged.Content = append(merged.Content, key, value)
		case isBlank(value) && below.Kind == yaml.MappingNode:
			// Its last setting was commented out, which must not remove all that it inherits.
			merged.Content = append(merged.Content, key, below)
		case isBlank(value) || !isNull(value):
			merged.Content = append(merged.Content, key, overlay(below, value, hasFolder))
		}
	}
	return &merged
}

// Line finds a dotted path, whose keys may hold dots, or the nearest place above it.
func Line(node *yaml.Node, path string) int {
	return lineBelow(node, strings.Split(path, "."), node.Line)
}

func lineBelow(node *yaml.Node, steps []string, line int) int {
	for taken := len(steps); taken > 0; taken-- {
		if key, value := yamldoc.Child(node, strings.Join(steps[:taken], ".")); value != nil {
			return lineBelow(value, steps[taken:], key.Line)
		}
	}
	return line
}
