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
		return d.source.at(lineOf(root, path))
	}
}
