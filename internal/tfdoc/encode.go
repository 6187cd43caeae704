package tfdoc

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/parallel"
)

// Encoded is a document as JSON in which cdktf's tokens are still open.
type Encoded struct {
	*Document
	// Tokens lists the tokens that Tree will ask for, in order of first use.
	Tokens []string
	blocks []string
}

func marshal(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if indent != "" {
		encoder.SetIndent(indent, indentStep)
	}
	if err := encoder.Encode(value); err != nil {
		panic(err) // blocks hold only strings, numbers and checked data
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func decode(text string) map[string]any {
	tree, err := parse(strings.NewReader(text))
	if err != nil {
		panic(err) // the text is marshal's own
	}
	return tree
}

// blockIndent is the depth of a resource's body in the file.
const blockIndent = indentStep + indentStep + indentStep

// Encode does the part of the writing that needs no token's value.
func (d *Document) Encode() *Encoded {
	e := &Encoded{Document: d, blocks: parallel.Map(d.Resources, func(r *tf.Resource) string { return marshal(r.Block, blockIndent) })}
	texts := append(slices.Clone(e.blocks), marshal([]any{d.Providers, d.Outputs, d.Locals}, ""))
	for _, r := range d.Resources {
		if r.Override != nil {
			texts = append(texts, marshal(r.Override, ""))
		}
	}
	seen := map[string]bool{}
	for _, token := range slices.Concat(parallel.Map(texts, expr.Tokens)...) {
		if !seen[token] {
			seen[token] = true
			e.Tokens = append(e.Tokens, token)
		}
	}
	return e
}

// Tree lays the document under what cdktf made of the rest of the stack, which wins where both speak.
// expressions gives each token's Terraform expression.
func (e *Encoded) Tree(theirs map[string]any, expressions map[string]string) map[string]any {
	resolve := func(token string) string { return expressions[token] }
	template := func(value any) map[string]any { return decode(expr.Template(marshal(value, ""), resolve)) }
	raw := func(override map[string]any) map[string]any {
		merged, _ := jsondata.MapStrings(override, func(s string) string { return expr.Raw(s, resolve) }).(map[string]any)
		return merged
	}
	tree := map[string]any{}
	required := map[string]any{}
	require := func(provider string) {
		requirement := cmp.Or(e.Required[provider], Requirements[provider])
		if requirement.Source != "" && required[provider] == nil {
			required[provider] = template(requirement)
		}
	}

	indexes := make([]int, len(e.Resources))
	for i := range indexes {
		indexes[i] = i
	}
	for i, text := range parallel.Map(indexes, func(i int) string { return expr.Template(e.blocks[i], resolve) }) {
		r := e.Resources[i]
		section, resourceType := cmp.Or(string(r.Mode), "resource"), r.Block.Type()
		require(tf.ProviderOf(resourceType))
		var body any = formatted(text)
		if dependsOn := r.Block.Common().DependsOn; r.Override != nil || slices.ContainsFunc(dependsOn, expr.Deferred) || at(theirs, section, resourceType)[r.Name] != nil {
			fields := decode(text)
			if dependsOn != nil {
				// These are bare addresses, not templates.
				addresses := make([]any, len(dependsOn))
				for i, address := range dependsOn {
					addresses[i] = cmp.Or(expressions[address], address)
				}
				fields["depends_on"] = addresses
			}
			body = jsondata.Merge(fields, withBareAddresses(raw(r.Override)))
		}
		ensure(tree, section, resourceType)[r.Name] = body
	}

	providers := maps.Clone(at(theirs, "provider"))
	for _, p := range e.Providers {
		name, body := p.Config.Provider(), jsondata.Merge(template(p.Config), raw(p.Override))
		require(name)
		blocks := blockList(providers[name])
		if p.Alias != "" {
			body["alias"] = p.Alias
		} else if slices.ContainsFunc(blocks, func(block any) bool { return at(block)["alias"] == nil }) {
			continue
		}
		providers = jsondata.Merge(providers, map[string]any{name: append(slices.Clone(blocks), body)})
	}

	for section, content := range map[string]map[string]any{"variable": template(e.Variables), "output": template(e.Outputs), "locals": template(e.Locals)} {
		if len(content) > 0 {
			tree[section] = content
		}
	}
	ensure(tree, "terraform")["required_version"] = RequiredVersion
	if len(required) > 0 {
		ensure(tree, "terraform")["required_providers"] = required
	}
	tree = jsondata.Merge(tree, theirs)
	if providers != nil {
		tree["provider"] = providers
	}
	e.guardSecretVariables(tree)
	appendBlocks(tree, "moved", e.Moves, func(move Move) string { return marshal(move, "") })
	appendBlocks(tree, "import", e.Imports, func(block Import) string { return expr.Template(marshal(block, ""), resolve) })
	appendBlocks(tree, "removed", slices.Compact(slices.Sorted(slices.Values(e.Forgets))), func(address string) string {
		return `{"from": ` + quote(address) + `, "lifecycle": {"destroy": false}}`
	})
	return tree
}

// withBareAddresses unwraps the tokens in an override's lists of addresses, where Terraform takes no template.
func withBareAddresses(override map[string]any) map[string]any {
	for _, list := range []any{override["depends_on"], at(override, "lifecycle")["replace_triggered_by"]} {
		addresses, _ := list.([]any)
		for i, address := range addresses {
			if text, _ := address.(string); strings.HasPrefix(text, "${") {
				addresses[i] = strings.TrimSuffix(text[len("${"):], "}")
			}
		}
	}
	return override
}

func appendBlocks[T any](tree map[string]any, section string, blocks []T, format func(T) string) {
	list := blockList(tree[section])
	for _, block := range blocks {
		list = append(list, formatted(format(block)))
	}
	if list != nil {
		tree[section] = list
	}
}

// blockList reads repeated blocks, of which Terraform's JSON lets a lone one stand without a list.
func blockList(blocks any) []any {
	if lone, isLone := blocks.(map[string]any); isLone {
		return []any{lone}
	}
	list, _ := blocks.([]any)
	return list
}

// at returns the map at a path, or nil.
func at(tree any, path ...string) map[string]any {
	fields, _ := tree.(map[string]any)
	for _, key := range path {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

// ensure returns the map at a path, making it if need be.
func ensure(tree map[string]any, path ...string) map[string]any {
	for _, key := range path {
		if tree[key] == nil {
			tree[key] = map[string]any{}
		}
		tree = at(tree, key)
	}
	return tree
}
