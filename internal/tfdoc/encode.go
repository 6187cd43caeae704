package tfdoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Encoded is a document as JSON in which cdktf's tokens are still open.
type Encoded struct {
	*Document
	// Tokens lists the tokens that Tree will ask for, in order of first use.
	Tokens []string
	blocks []string
}

// Encode does the part of the writing that needs no token's value.
func (d *Document) Encode() *Encoded {
	e := &Encoded{Document: d}
	e.blocks = iter.Map(d.Resources, func(r **tf.Resource) string { return marshal((*r).Block, "") })
	texts := append(slices.Clone(e.blocks), marshal([]any{d.Providers, d.Outputs, d.Locals}, ""))
	for _, r := range d.Resources {
		if r.Override != nil {
			texts = append(texts, marshal(r.Override, ""))
		}
	}
	seen := map[string]bool{}
	for _, token := range slices.Concat(iter.Map(texts, func(text *string) []string { return expr.Tokens(*text) })...) {
		if !seen[token] {
			seen[token] = true
			e.Tokens = append(e.Tokens, token)
		}
	}
	return e
}

// resolver gives the Terraform expression of each cdktf token.
type resolver map[string]string

func (r resolver) of(token string) string { return r[token] }

// template escapes the literal text in JSON, and writes out its expressions.
func (r resolver) template(jsonText string) map[string]any {
	tree, err := parse(expr.Template(jsonText, r.of))
	if err != nil {
		panic(err) // the text is marshal's own
	}
	return tree
}

func (r resolver) block(value any) map[string]any { return r.template(marshal(value, "")) }

// raw is for an override, which its author wrote as a template.
func (r resolver) raw(override map[string]any) map[string]any {
	resolved, _ := jsondata.MapStrings(override, func(s string) string { return expr.Raw(s, r.of) }).(map[string]any)
	return resolved
}

// Tree lays the document under what cdktf made of the rest of the stack, which wins where both speak.
// expressions gives each token's Terraform expression.
func (e *Encoded) Tree(theirs map[string]any, expressions map[string]string) map[string]any {
	resolve := resolver(expressions)
	tree := map[string]any{"terraform": e.settings(resolve)}
	for section, content := range map[string]any{"variable": e.Variables, "output": e.Outputs, "locals": e.Locals} {
		if blocks := resolve.block(content); len(blocks) > 0 {
			tree[section] = blocks
		}
	}
	tree = jsondata.Merge(tree, theirs)
	e.addResources(tree, resolve)
	e.addProviders(tree, resolve)
	e.guardSecretVariables(tree)
	appendBlocks(tree, "moved", e.Moves, func(move Move) any { return move })
	appendBlocks(tree, "import", e.Imports, func(block Import) any { return resolve.block(block) })
	appendBlocks(tree, "removed", slices.Compact(slices.Sorted(slices.Values(e.Forgets))), func(address string) any {
		return map[string]any{"from": address, "lifecycle": map[string]any{"destroy": false}}
	})
	return tree
}

// settings returns the terraform block.
func (e *Encoded) settings(resolve resolver) map[string]any {
	used := map[string]bool{}
	for _, r := range e.Resources {
		used[tf.ProviderOf(r.Block.Type())] = true
	}
	for _, p := range e.Providers {
		used[p.Config.Provider()] = true
	}
	settings := map[string]any{"required_version": RequiredVersion}
	for name := range used {
		if requirement := cmp.Or(e.Required[name], Requirements[name]); requirement.Source != "" {
			ensure(settings, "required_providers")[name] = resolve.block(requirement)
		}
	}
	return settings
}

func (e *Encoded) addResources(tree map[string]any, resolve resolver) {
	for i, body := range iter.Map(e.blocks, func(text *string) map[string]any { return resolve.template(*text) }) {
		r := e.Resources[i]
		// These are bare addresses, not templates.
		dependsOn, _ := body["depends_on"].([]any)
		for n, address := range r.Block.Common().DependsOn {
			dependsOn[n] = cmp.Or(resolve[address], address)
		}
		body = jsondata.Merge(body, withBareAddresses(resolve.raw(r.Override)))
		ofType := ensure(tree, cmp.Or(string(r.Mode), "resource"), r.Block.Type())
		ofType[r.Name] = under(at(ofType, r.Name), body)
	}
}

// addedTo lists the lists that hold a resource's order and its guards, which a user's items join and do not replace.
var addedTo = [][]string{
	{"depends_on"}, {"lifecycle", "ignore_changes"}, {"lifecycle", "replace_triggered_by"},
	{"lifecycle", "precondition"}, {"lifecycle", "postcondition"},
}

// under lays one of our resources under what the user has set on it through cdktf.
func under(theirs, ours kube.Map) map[string]any {
	if len(theirs) == 0 {
		return ours
	}
	merged := kube.Map(jsondata.Merge(ours, theirs))
	for _, path := range addedTo {
		own, added := blockList(ours.Get(path...)), blockList(theirs.Get(path...))
		if own != nil && added != nil {
			merged = merged.With(slices.Concat(own, added), path...)
		}
	}
	return merged
}

func (e *Encoded) addProviders(tree map[string]any, resolve resolver) {
	for _, p := range e.Providers {
		name, body := p.Config.Provider(), jsondata.Merge(resolve.block(p.Config), resolve.raw(p.Override))
		blocks := blockList(at(tree, "provider")[name])
		if p.Alias != "" {
			body["alias"] = p.Alias
		} else if slices.ContainsFunc(blocks, func(block any) bool { return at(block)["alias"] == nil }) {
			continue
		}
		ensure(tree, "provider")[name] = append(blocks, body)
	}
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

func appendBlocks[T any](tree map[string]any, section string, blocks []T, spell func(T) any) {
	list := blockList(tree[section])
	for _, block := range blocks {
		list = append(list, spell(block))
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
