package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Fragment is YAML for Kubernetes that stands in the project file, and so keeps its lines and its placeholders.
type Fragment struct {
	Data any
	file string
	node *yaml.Node
}

// NewFragment takes the data that was made from a node of a file.
func NewFragment(file string, node *yaml.Node, data any) Fragment {
	return Fragment{Data: MarkPlaceholders(data, node), file: file, node: node}
}

// Locate returns where a path of keys and indexes was written, or the nearest place above it.
func (f Fragment) Locate(path ...string) problem.Position {
	return problem.Position{File: f.file, Line: lineOf(f.node, path)}
}

// Text returns a fragment that is a string, after enough empty lines for its own to be numbered as in the file.
func (f Fragment) Text() (file, text string, isText bool) {
	text, isText = f.Data.(string)
	above := f.node.Line - 1
	if f.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		above++
	}
	return f.file, strings.Repeat("\n", max(above, 0)) + text, isText
}

func lineOf(node *yaml.Node, path []string) int {
	line := node.Line
	for _, step := range path {
		key, value := Child(node, step)
		if value == nil {
			break
		}
		node, line = value, key.Line
	}
	return line
}
