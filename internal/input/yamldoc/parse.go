// Package yamldoc reads YAML and JSON as kubectl does, and remembers where each value was written.
package yamldoc

import (
	"strings"

	"github.com/sourcegraph/conc/iter"
	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Document is one non-empty document of a file.
type Document struct {
	// Data holds maps, slices, strings, int64, uint64, float64, bool, nil and Placeholder.
	Data any
	// HasPlaceholder tells whether Data holds a Placeholder.
	HasPlaceholder bool
	Position       problem.Position
	// Sealed holds what the document's encrypted values come from.
	Sealed []Sealed
	source chunk
}

// Options change how strings are read.
type Options struct {
	// Tokens leaves cdktf tokens alive. It is for text in Go programs; text from files is literal.
	Tokens bool
	// Placeholders keeps unquoted ${name} scalars apart from strings.
	Placeholders bool
	// StrictMerges refuses a << that changes a key above it. kubectl and Helm let it, and YAML's own rules do not.
	StrictMerges bool
}

// Parse reads every document of a file. It returns the good ones even when others have problems.
func Parse(name, text string, options Options) ([]Document, error) {
	type result struct {
		documents []Document
		err       error
	}
	chunks := split(name, text)
	aliases := newAllowance(aliasBytes, text)
	results := iter.Map(chunks, func(c *chunk) (r result) {
		// The document that used up the allowance has said so.
		if aliases.spent.Load() <= aliases.limit {
			r.documents, r.err = c.parse(options, aliases)
		}
		return r
	})
	documents := make([]Document, 0, len(chunks))
	var problems problem.List
	for _, r := range results {
		documents = append(documents, r.documents...)
		problems.Add("", r.err)
	}
	return seal(name, documents), problems.Err()
}

func (c chunk) parse(options Options, aliases *allowance) ([]Document, error) {
	if values := c.jsonValues(); values != nil {
		return parseJSON(values, options)
	}
	root, err := c.node()
	if err != nil || root == nil {
		return nil, err
	}
	if err := aliases.check(c, root); err != nil {
		return nil, err
	}
	converter := converter{source: c, options: options}
	data := converter.value(root, 0)
	if converter.problems != nil || data == nil {
		return nil, converter.problems.Err()
	}
	document := Document{Data: data, HasPlaceholder: converter.sawPlaceholder, Position: c.at(root.Line), source: c}
	return []Document{document}, nil
}

// Root returns the syntax tree of a file that must hold one document, or nil when it holds none.
func Root(name, text string) (*yaml.Node, error) {
	var root *yaml.Node
	for _, c := range split(name, text) {
		// With the lines above it put back, its nodes hold their lines in the file.
		c = chunk{file: name, text: strings.Repeat("\n", c.offset) + c.text}
		node, err := c.node()
		switch {
		case err != nil:
			return nil, err
		case node != nil && root != nil:
			return nil, problem.InFile(c.at(node.Line), "a second document starts here; this file takes one")
		case node != nil:
			root = node
		}
	}
	if root == nil {
		return nil, nil
	}
	return root, newAllowance(aliasBytes, text).check(chunk{file: name}, root)
}
