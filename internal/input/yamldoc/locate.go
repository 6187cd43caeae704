package yamldoc

import "github.com/fluxstack/fluxstack/constructs/problem"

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
