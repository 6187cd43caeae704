package yamldoc

import (
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Pairs gives a map's keys and values as they are written.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Child finds an entry of a map or list. For a list, the item is its own key.
func Child(node *yaml.Node, step string) (key, value *yaml.Node) {
	node = unaliased(node)
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for key, value := range Pairs(node) {
		if key.Value == step {
			return key, value
		}
	}
	return nil, nil
}
