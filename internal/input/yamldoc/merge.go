package yamldoc

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// entry is a key of a map and its value.
type entry struct {
	name       string
	key, value *yaml.Node
	// mergedBy is the last << key that gave it, if any did.
	mergedBy *yaml.Node
}

// entries lists a map's keys, each once, with those that its << keys bring in.
func (c *converter) entries(mapping *yaml.Node, depth int) []entry {
	entries := make([]entry, 0, len(mapping.Content)/2)
	index := make(map[string]int, len(mapping.Content)/2)
	add := func(e entry) {
		if i, taken := index[e.name]; taken {
			entries[i] = c.settle(entries[i], e, depth)
			return
		}
		index[e.name] = len(entries)
		entries = append(entries, e)
	}
	for key, value := range Pairs(mapping) {
		if key.Tag == "!!merge" {
			for _, e := range c.merged(key, value, depth) {
				add(e)
			}
			continue
		}
		name, isText := c.key(key, depth)
		if !isText {
			continue
		}
		opensObject := depth == 0 && (name == "apiVersion" || name == "kind")
		if i, taken := index[name]; opensObject && taken && entries[i].mergedBy == nil {
			c.problems.At(c.source.at(key.Line), "%s appears twice in one document; is a --- missing above?", name)
			break
		}
		add(entry{name: name, key: key, value: value})
	}
	return entries
}

// merged lists what one << key brings in.
func (c *converter) merged(key, value *yaml.Node, depth int) (entries []entry) {
	sources := []*yaml.Node{value}
	if list := unaliased(value); list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	taken := map[string]bool{}
	for _, source := range sources {
		if unaliased(source).Kind != yaml.MappingNode {
			c.problems.At(c.source.at(key.Line), "<< takes a map or a list of maps")
			continue
		}
		for _, e := range c.entries(unaliased(source), depth+1) {
			// Of a list of maps, the first wins.
			if !taken[e.name] {
				taken[e.name] = true
				e.mergedBy = key
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// settle chooses between two entries of one name. As in kubectl, the lower wins.
func (c *converter) settle(above, below entry, depth int) entry {
	switch {
	case below.mergedBy == nil && above.mergedBy == nil:
		c.problems.At(c.source.at(below.key.Line), "key %s appears twice", expr.Plain(below.name))
	case below.mergedBy == nil:
	case c.flattening:
		return above
	case c.options.StrictMerges && !reflect.DeepEqual(c.value(above.value, depth+1), c.value(below.value, depth+1)):
		c.problems.At(c.source.at(below.mergedBy.Line),
			"<< sets %s, which is also set above it, and YAML readers disagree on which wins; "+
				"move << to the top of its map, or remove the other", expr.Plain(below.name))
	}
	return below
}

// Flatten returns a copy of a tree from Root with its aliases and << keys spelled out. Each node keeps its line.
func Flatten(name string, root *yaml.Node) (*yaml.Node, error) {
	if _, err := Data(name, root); err != nil {
		return nil, err
	}
	c := converter{source: chunk{file: name}, flattening: true}
	flat := c.flatten(root, 0)
	return flat, c.problems.Err()
}

func (c *converter) flatten(node *yaml.Node, depth int) *yaml.Node {
	node = unaliased(node)
	children := node.Content
	if node.Kind == yaml.MappingNode {
		children = nil
		for _, e := range c.entries(node, depth) {
			children = append(children, e.key, e.value)
		}
	}
	flat := *node
	flat.Content = nil
	for _, child := range children {
		flat.Content = append(flat.Content, c.flatten(child, depth+1))
	}
	return &flat
}
