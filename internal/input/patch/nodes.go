package patch

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// codec takes data to kustomize and back. It tags each scalar, and reads only the tags: by way of text, kustomize
// would give a new value the quotes of the old one, and so another type.
type codec struct{ untouched []any }

const (
	untouchedTag = "!untouched"
	unwrittenTag = "!unwritten"
)

func (c *codec) toNode(data any) *yaml.Node {
	scalar := func(tag string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: expr.JSON(data)}
	}
	switch v := data.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
		for key, value := range jsondata.Children(v) {
			node.Content = append(node.Content, c.toNode(key), c.toNode(value))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
		for _, item := range v {
			node.Content = append(node.Content, c.toNode(item))
		}
		return node
	case untouched:
		c.untouched = append(c.untouched, v.data)
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: untouchedTag, Value: strconv.Itoa(len(c.untouched) - 1)}
	case defaultProtocol:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: unwrittenTag, Value: "TCP"}
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: v, Style: yaml.DoubleQuotedStyle}
	case nil:
		return scalar(yaml.NodeTagNull)
	case bool:
		return scalar(yaml.NodeTagBool)
	case float64:
		return scalar(yaml.NodeTagFloat)
	}
	return scalar(yaml.NodeTagInt)
}

func (c *codec) fromNode(node *yaml.Node) any {
	switch {
	case node.Kind == yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[1].Tag != unwrittenTag {
				fields[pair[0].Value] = c.fromNode(pair[1])
			}
		}
		return fields
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.fromNode(item)
		}
		return items
	case node.Tag == untouchedTag:
		data, _ := jsondata.Child(c.untouched, node.Value)
		return data
	case node.Tag == yaml.NodeTagString || node.Tag == "":
		return node.Value
	}
	// This cannot fail for what toNode wrote.
	value, _ := yamldoc.Data("", node)
	return value
}
