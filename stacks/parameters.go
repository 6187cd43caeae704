package stacks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

const parametersKey = "parameters"

// maxParameterBytes stops parameters that repeat each other from filling the memory.
const maxParameterBytes = 1 << 20

var (
	parameterName = regexp.MustCompile(`^[\w-]+$`)
	reference     = regexp.MustCompile(`\$?\$\{[\w-]+\}`)
)

// table is the parameters of all stacks.
type table struct {
	file string
	// unused holds, by name, the first key that declares each parameter which no stack has used yet.
	unused   map[string]*yaml.Node
	declared map[string]bool
	// shared holds the nodes of the defaults.
	shared   map[*yaml.Node]bool
	problems problem.List
}

// putInParameters replaces ${name} in each stack, which has been laid over the defaults.
func putInParameters(file string, defaults, stacks *yaml.Node) error {
	t := &table{file: file, unused: map[string]*yaml.Node{}, declared: map[string]bool{}, shared: map[*yaml.Node]bool{}}
	var rows []*row
	for name, stack := range yamldoc.Pairs(stacks) {
		rows = append(rows, t.read(name.Value, stack))
	}
	if len(t.declared) == 0 {
		return t.problems.Err()
	}
	if defaults != nil {
		walk(defaults, func(node *yaml.Node) { t.shared[node] = true })
	}
	for i, r := range rows {
		stacks.Content[2*i+1] = r.expandStack(stacks.Content[2*i+1])
	}
	for _, name := range slices.Sorted(maps.Keys(t.unused)) {
		t.fail(t.unused[name], "nothing uses the parameter %s; write ${%[1]s} where it belongs, or remove it", name)
	}
	if defaults != nil && t.problems == nil {
		*defaults = *sample(defaults, rows)
	}
	return t.problems.Err()
}

// sample returns the defaults with some stack's value for each parameter, since they are checked by themselves too.
func sample(defaults *yaml.Node, rows []*row) *yaml.Node {
	mixed := &row{table: &table{}, written: map[string]*yaml.Node{}, expanded: map[string]*yaml.Node{}}
	for _, r := range rows {
		maps.Copy(mixed.written, r.written)
	}
	return mixed.expand(defaults)
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

func (t *table) fail(node *yaml.Node, format string, args ...any) {
	t.problems.At(problem.Position{File: t.file, Line: node.Line}, format, args...)
}

// row is the parameters of one stack.
type row struct {
	*table
	stack string
	// written holds each value as it stands in the file, and expanded with other parameters in it.
	written, expanded map[string]*yaml.Node
}

func (t *table) read(stackName string, stack *yaml.Node) *row {
	r := &row{table: t, stack: stackName, written: map[string]*yaml.Node{}, expanded: map[string]*yaml.Node{}}
	_, parameters := yamldoc.Child(stack, parametersKey)
	if parameters == nil || parameters.Kind != yaml.MappingNode {
		return r
	}
	for key, value := range yamldoc.Pairs(parameters) {
		switch {
		case !parameterName.MatchString(key.Value):
			t.fail(key, "%q cannot name a parameter; use letters, digits, '_' and '-'", key.Value)
			continue
		case value.Tag == "!!null":
			t.fail(key, `the parameter %s has no value; write "" for an empty one`, key.Value)
		case !t.declared[key.Value]:
			t.unused[key.Value] = key
		}
		t.declared[key.Value] = true
		r.written[key.Value] = value
	}
	return r
}

// expandStack leaves the parameters themselves as they are, so that one counts as used only if the stack needs it.
func (r *row) expandStack(stack *yaml.Node) *yaml.Node {
	if stack.Kind != yaml.MappingNode {
		return stack
	}
	expanded := *stack
	expanded.Content = nil
	for key, value := range yamldoc.Pairs(stack) {
		if key.Value != parametersKey {
			value = r.expand(value)
		}
		expanded.Content = append(expanded.Content, key, value)
	}
	return &expanded
}

// expand works on parsed values, so no parameter's text can change the structure. Stacks share nodes, so it copies.
func (r *row) expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return r.expandScalar(node)
	}
	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	keys := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			expanded.Content[i] = r.expand(child)
			continue
		}
		key := r.inText(child)
		if keys[key.Value] {
			r.fail(key, "the parameters of stack %s make the key %s appear twice", r.stack, key.Value)
		}
		keys[key.Value] = true
		expanded.Content[i] = key
	}
	return &expanded
}

// expandScalar gives an unquoted ${name} the type of its parameter. A list or a map needs no such sign.
func (r *row) expandScalar(node *yaml.Node) *yaml.Node {
	name := strings.Trim(node.Value, "${}")
	if node.Value != "${"+name+"}" || r.written[name] == nil {
		return r.inText(node)
	}
	if value := r.valueOf(name); node.Style == 0 || value.Kind != yaml.ScalarNode {
		return value
	}
	return r.inText(node)
}

// inText touches only declared names, so a script's own variables survive. $${name} gives ${name}.
func (r *row) inText(node *yaml.Node) *yaml.Node {
	if !strings.Contains(node.Value, "${") {
		return node
	}
	expanded := *node
	expanded.Value = reference.ReplaceAllStringFunc(node.Value, func(match string) string {
		name := strings.Trim(match, "${}")
		isExpected := r.declared[name] && r.shared[node]
		switch {
		case r.written[name] == nil && !isExpected:
			return match
		case strings.HasPrefix(match, "$$"):
			return match[1:]
		case r.written[name] == nil:
			r.fail(node, "the stack %s has no parameter %s, as other stacks do; give it one, or a default", r.stack, name)
			return match
		}
		value := r.valueOf(name)
		if value.Kind != yaml.ScalarNode {
			r.fail(node, "the parameter %s of stack %s is a list or a map, so it cannot be part of a text", name, r.stack)
		}
		// Unquoted, a text that comes to no or off would be read as a boolean.
		expanded.Style = cmp.Or(node.Style, yaml.DoubleQuotedStyle)
		return value.Value
	})
	return &expanded
}

// unfinished stands for a parameter while its value is worked out, and for one that is refused.
var unfinished = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str"}

func (r *row) valueOf(name string) *yaml.Node {
	delete(r.unused, name)
	if value := r.expanded[name]; value == unfinished {
		r.fail(r.written[name], "the parameter %s refers to itself; write $${%[1]s} for that text", name)
		return value
	} else if value != nil {
		return value
	}
	r.expanded[name] = unfinished
	value := r.expand(r.written[name])
	size := 0
	walk(value, func(node *yaml.Node) { size += 1 + len(node.Value) })
	if size > maxParameterBytes {
		r.fail(r.written[name], "the parameter %s comes to more than 1 MiB", name)
		value = new(*unfinished)
	}
	r.expanded[name] = value
	return value
}
