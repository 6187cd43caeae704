package yamldoc

import (
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// To YAML a no-break space is a letter, so one that stands for a space often parses, as something else.
const noBreakSpace = "\u00a0"

var (
	// misreadEntry is an indent, a list item or a key and its value, taken for text.
	misreadEntry = regexp.MustCompile(`^(-|[\w./-]+:)?\x{a0}`)
	// misreadValue is one word, since generated files may hold prose that starts this way.
	misreadValue = regexp.MustCompile(`^\x{a0}+[^ \x{a0}]+$`)
)

// misread finds the first unquoted text that would be structure if its no-break spaces were plain.
func misread(node *yaml.Node, pattern *regexp.Regexp) *yaml.Node {
	if node == nil || node.Kind == yaml.ScalarNode && node.Style == 0 && pattern.MatchString(node.Value) {
		return node
	}
	for i, child := range node.Content {
		pattern := misreadEntry
		if node.Kind == yaml.MappingNode && i%2 == 1 && child.Line == node.Content[i-1].Line {
			pattern = misreadValue
		}
		if found := misread(child, pattern); found != nil {
			return found
		}
	}
	return nil
}

// checkPasted takes the result of decoding, and names a no-break space where one is at fault.
func (c chunk) checkPasted(root *yaml.Node, err error) error {
	const message = "has a no-break space, as text copied from a web page does; " +
		"use a plain one, or quote it if it is text"
	if err == nil {
		if found := misread(root, misreadEntry); found != nil {
			return problem.InFile(c.at(found.Line), message)
		}
		return nil
	}
	// Those in comments and strings do no harm, so the first that does is found by mending all that follow a line.
	lines := strings.SplitAfter(c.text, "\n")
	mendAfter := func(line int) (*yaml.Node, error) {
		mended := c
		mended.text = strings.Join(lines[:line], "") +
			strings.ReplaceAll(strings.Join(lines[line:], ""), noBreakSpace, " ")
		return mended.decode()
	}
	if _, err := mendAfter(0); err != nil {
		return err
	}
	culprit := sort.Search(len(lines), func(line int) bool {
		root, err := mendAfter(line)
		return err != nil || misread(root, misreadEntry) != nil
	})
	return problem.InFile(c.at(culprit), message)
}
