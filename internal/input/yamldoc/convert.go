package yamldoc

import (
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// converter turns a syntax tree into data by the YAML 1.1 rules that kubectl follows. The tree must be within the limits.
type converter struct {
	source         chunk
	options        Options
	problems       problem.List
	sawPlaceholder bool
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
		return c.mapping(node, depth)
	}
	return c.scalar(node)
}

func (c *converter) mapping(node *yaml.Node, depth int) map[string]any {
	fields := make(map[string]any, len(node.Content)/2)
	var merged map[string]bool
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, value := node.Content[i], c.value(node.Content[i+1], depth+1)
		if keyNode.Tag == "!!merge" {
			if merged == nil {
				merged = map[string]bool{}
			}
			c.merge(fields, merged, keyNode, value)
			continue
		}
		key, ok := c.key(keyNode, depth)
		if !ok {
			continue
		}
		if _, taken := fields[key]; taken && !merged[key] {
			if depth == 0 && (key == "apiVersion" || key == "kind") {
				c.problems.At(c.source.at(keyNode.Line), "%s appears twice in one document; is a --- missing above?", key)
				break
			}
			c.problems.At(c.source.at(keyNode.Line), "key %s appears twice", expr.Plain(key))
		}
		delete(merged, key)
		fields[key] = value
	}
	return fields
}

// merge lays the maps of a << key over what came before it, the first of them on top, as kubectl does.
func (c *converter) merge(fields map[string]any, merged map[string]bool, keyNode *yaml.Node, value any) {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	laid := map[string]any{}
	for _, item := range slices.Backward(sources) {
		source, isMap := item.(map[string]any)
		if !isMap {
			c.problems.At(c.source.at(keyNode.Line), "<< takes a map or a list of maps")
		}
		maps.Copy(laid, source)
	}
	for _, key := range slices.Sorted(maps.Keys(laid)) {
		if above, taken := fields[key]; taken && c.options.StrictMerges && !reflect.DeepEqual(above, laid[key]) {
			c.problems.At(c.source.at(keyNode.Line), "<< sets %s, which is also set above it, and YAML readers disagree on which wins; "+
				"move << to the top of its map, or remove the other", expr.Plain(key))
		}
		fields[key], merged[key] = laid[key], true
	}
}

func (c *converter) key(node *yaml.Node, depth int) (string, bool) {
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

var (
	placeholderPattern = regexp.MustCompile(`^\$\{[\w.-]+\}$`)
	oldBooleans        = map[string]bool{
		"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
		"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	}
)

func (c *converter) scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!int", "!!float", "!!bool", "!!binary":
		return c.typedScalar(node)
	}
	if plain := node.Style == 0; plain {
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
			c.problems.At(c.source.at(node.Line), "%s is a number that JSON cannot hold; quote it if it is text", node.Value)
			return nil
		}
		return jsondata.Number(value)
	}
	return decoded
}
