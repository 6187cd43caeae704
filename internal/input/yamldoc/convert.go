package yamldoc

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// converter turns a syntax tree into data by the YAML 1.1 rules that kubectl follows.
// The tree must be within the limits.
type converter struct {
	source         chunk
	options        Options
	problems       problem.List
	sawPlaceholder bool
	// flattening keeps keys as they are spelled, and lets no << change a key above it, as YAML's own rules say.
	flattening bool
}

// Data converts part of a tree that Root returned.
func Data(name string, node *yaml.Node) (any, error) {
	c := converter{source: chunk{file: name}}
	data := c.value(node, 0)
	return data, c.problems.Err()
}

func (c *converter) value(node *yaml.Node, depth int) any {
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, depth+1)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.value(item, depth+1)
		}
		return items
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for _, e := range c.entries(node, depth) {
			fields[e.name] = c.value(e.value, depth+1)
		}
		return fields
	}
	return c.scalar(node)
}

func (c *converter) key(node *yaml.Node, depth int) (string, bool) {
	if c.flattening {
		return unaliased(node).Value, true
	}
	switch key := c.value(node, depth+1).(type) {
	case string:
		return key, true
	case Placeholder:
		return string(key), true
	case int64:
		if node.Tag == "!!float" {
			return strconv.FormatFloat(float64(key), 'g', -1, 32), true
		}
		return strconv.FormatInt(key, 10), true
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), true
	case bool:
		return strconv.FormatBool(key), true
	case map[string]any:
		c.problems.At(c.source.at(node.Line), "%s", unrenderedTemplate)
	default:
		c.problems.At(c.source.at(node.Line), "this key must be text; quote it")
	}
	return "", false
}

var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (c *converter) scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!int", "!!float", "!!bool", "!!binary":
		return c.typedScalar(node)
	}
	if node.Style == 0 { // neither quoted nor tagged
		if value, isBoolean := oldBooleans[node.Value]; isBoolean {
			return value
		}
		if c.options.Placeholders && strings.HasPrefix(node.Value, "${") && placeholderPattern.MatchString(node.Value) {
			c.sawPlaceholder = true
			return Placeholder(node.Value)
		}
	}
	if c.options.Tokens {
		return node.Value
	}
	return expr.Literal(node.Value)
}

func (c *converter) typedScalar(node *yaml.Node) any {
	if number, err := strconv.ParseInt(node.Value, 0, 64); err == nil && node.Tag == "!!int" {
		return number
	}
	if value, isBoolean := oldBooleans[node.Value]; isBoolean && node.Tag == "!!bool" {
		return value
	}
	var decoded any
	if err := node.Decode(&decoded); err != nil {
		c.problems.At(c.source.at(node.Line), "this value is not a valid %s", node.Tag)
	}
	switch value := decoded.(type) {
	case int:
		return int64(value)
	case string:
		return expr.Literal(strings.ToValidUTF8(value, "\ufffd"))
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			c.problems.At(c.source.at(node.Line), "%s is a number that JSON cannot hold; quote it if it is text",
				node.Value)
			return nil
		}
		return jsondata.Number(value)
	}
	return decoded
}
