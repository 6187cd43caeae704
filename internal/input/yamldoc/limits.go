package yamldoc

import (
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Limits on input, set well above real use.
const (
	MaxDepth = 200

	// Aliases may add aliasBytes to a file, and aliasFactor times its size.
	aliasBytes  = 8 << 20
	aliasFactor = 10
	// nodeBytes is what a node counts for against that limit, besides its text.
	nodeBytes = 16
)

func tooDeep(position problem.Position) error {
	return problem.InFile(position, "nests deeper than the limit of %d levels", MaxDepth)
}

// allowance is what aliases may add to one file. Its documents draw on it side by side.
type allowance struct {
	limit int64
	spent atomic.Int64
}

func newAllowance(base int64, text string) *allowance {
	return &allowance{limit: base + aliasFactor*int64(len(text))}
}

// extent is the size of a value with its aliases spelled out.
type extent struct {
	bytes int64
	depth int
}

// check holds a document to the limits, without expanding it.
func (a *allowance) check(c chunk, root *yaml.Node) error {
	anchored := map[*yaml.Node]extent{}
	var measure func(node *yaml.Node, depth int) (extent, error)
	measure = func(node *yaml.Node, depth int) (extent, error) {
		size := extent{bytes: nodeBytes + int64(len(node.Value))}
		if node.Kind == yaml.AliasNode {
			target, measured := anchored[node.Alias]
			if !measured {
				return size, problem.InFile(c.at(node.Line), "this alias is inside the value that it stands for")
			}
			size = target
			spent := a.spent.Add(size.bytes)
			if spent > a.limit {
				return size, problem.InFile(c.at(node.Line), "aliases expand past the limit of %d MiB", a.limit>>20)
			}
		}
		if depth+size.depth > MaxDepth {
			return size, tooDeep(c.at(node.Line))
		}
		for _, child := range node.Content {
			below, err := measure(child, depth+1)
			if err != nil {
				return size, err
			}
			size = extent{size.bytes + below.bytes, max(size.depth, below.depth+1)}
		}
		if node.Anchor != "" {
			anchored[node] = size
		}
		return size, nil
	}
	_, err := measure(root, 0)
	return err
}

// CheckLimits is for a file that another library will read, and lets aliases add aliasBytes to it. The file need not
// be YAML. What is YAML counts, and so does YAML inside its strings, such as a patch.
func CheckLimits(name string, content []byte, aliasBytes int64) error {
	text := decodeLeniently(content)
	return newAllowance(aliasBytes, text).checkText(name, text, 0)
}

func (a *allowance) checkText(name, text string, level int) error {
	if level > MaxDepth {
		return tooDeep(problem.Position{File: name})
	}
	for _, c := range split(name, text) {
		// Unlike decode, this passes over what follows the document, as other readers do.
		var document yaml.Node
		err := yaml.Unmarshal([]byte(c.text), &document)
		if err != nil || document.Content == nil {
			continue
		}
		root := document.Content[0]
		if err := a.check(c, root); err != nil {
			return err
		}
		if err := a.checkStrings(c, root, level); err != nil {
			return err
		}
	}
	return nil
}

func (a *allowance) checkStrings(c chunk, parent *yaml.Node, level int) error {
	for _, node := range parent.Content {
		if err := a.checkStrings(c, node, level); err != nil {
			return err
		}
		text := node.Value
		if node.Tag == "!!binary" {
			_ = node.Decode(&text)
		}
		// An alias needs a star, which an escape or a tag could spell.
		if !strings.ContainsAny(text, `*\!`) {
			continue
		}
		var problems problem.List
		problems.Add("", a.checkText(c.file, text, level+1))
		if problems != nil {
			cause := strings.TrimPrefix(problems[0].Message, "in this text, ")
			return problem.InFile(c.at(node.Line), "in this text, %s", cause)
		}
	}
	return nil
}
