package configfile

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// Parse returns a file's one document with aliases and << keys spelled out, or nil if it has none.
func Parse(name, text string) (*yaml.Node, error) {
	root, err := yamldoc.Root(name, text)
	if err != nil || root == nil {
		return nil, err
	}
	// This finds repeated keys.
	if _, err := yamldoc.Data(name, root); err != nil {
		return nil, err
	}
	return flatten(root), nil
}

func flatten(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return flatten(node.Alias)
	}
	flat := *node
	flat.Content = nil
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			flat.Content = append(flat.Content, flatten(item))
		}
		return &flat
	}
	var merged []*yaml.Node
	for key, value := range entries(node) {
		switch value = flatten(value); {
		case key.Tag != "!!merge":
			flat.Content = append(flat.Content, flatten(key), value)
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	taken := map[string]bool{}
	for key := range entries(&flat) {
		taken[key.Value] = true
	}
	for _, source := range merged {
		for key, value := range entries(source) {
			if !taken[key.Value] {
				taken[key.Value] = true
				flat.Content = append(flat.Content, key, value)
			}
		}
	}
	return &flat
}

// isBlank is true for a null that is not spelled out.
func isBlank(node *yaml.Node) bool { return isNull(node) && node.Value == "" }

// Overlay lays one tree over another: maps merge, a spelled-out null removes a key, and all else is replaced.
func Overlay(base, over *yaml.Node) *yaml.Node {
	if base.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode {
		return over
	}
	merged := *over
	merged.Content = nil
	for key, value := range entries(base) {
		if _, replacement := yamldoc.Child(over, key.Value); replacement == nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	for key, value := range entries(over) {
		switch _, below := yamldoc.Child(base, key.Value); {
		case below == nil:
			merged.Content = append(merged.Content, key, value)
		case isBlank(value) && below.Kind == yaml.MappingNode:
			// Its last setting was commented out, which must not remove all that it inherits.
			merged.Content = append(merged.Content, key, below)
		case isBlank(value) || !isNull(value):
			merged.Content = append(merged.Content, key, Overlay(below, value))
		}
	}
	return &merged
}

// Line finds a dotted path, whose keys may hold dots, or the nearest place above it.
func Line(node *yaml.Node, path string) int {
	line := node.Line
	for steps := strings.Split(path, "."); len(steps) > 0; {
		taken := len(steps)
		key, value := yamldoc.Child(node, strings.Join(steps, "."))
		for ; value == nil && taken > 1; key, value = yamldoc.Child(node, strings.Join(steps[:taken], ".")) {
			taken--
		}
		if value == nil {
			break
		}
		node, line, steps = value, key.Line, slices.Clip(steps[taken:])
	}
	return line
}
