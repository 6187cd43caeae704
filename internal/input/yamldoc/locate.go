package yamldoc

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Locator returns a function that finds where a path of keys and indexes was written, or the nearest
// place above it. It parses the document again, which spares every good document its syntax tree.
func (d Document) Locator() func(path ...string) problem.Position {
	root, _ := d.source.node()
	return func(path ...string) problem.Position {
		if root == nil {
			return d.Position
		}
		node, line := root, root.Line
		for _, step := range path {
			key, value := Child(node, step)
			if value == nil {
				break
			}
			node, line = value, key.Line
		}
		return d.source.at(line)
	}
}

// Child finds an entry of a map or list. For a list, the item is its own key.
func Child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
