package yamldoc

import (
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Placeholder is an unquoted scalar of the form ${name}. Unlike a quoted one, it may become a number.
type Placeholder string

var placeholderPattern = regexp.MustCompile(`^\$\{[\w.-]+\}$`)

// MarkPlaceholders restores, in place, the placeholders of data that was made from node by way of JSON.
// A node with no line was never written in a file, so it stays text.
func MarkPlaceholders(data any, node *yaml.Node) any {
	below := func(step string, value any) any {
		if _, child := Child(node, step); child != nil {
			return MarkPlaceholders(value, child)
		}
		return value
	}
	switch v := data.(type) {
	case string:
		if node.Style == 0 && node.Line > 0 && placeholderPattern.MatchString(v) {
			return Placeholder(v)
		}
	case []any:
		for i, item := range v {
			v[i] = below(strconv.Itoa(i), item)
		}
	case map[string]any:
		for key, value := range v {
			v[key] = below(key, value)
		}
	}
	return data
}
