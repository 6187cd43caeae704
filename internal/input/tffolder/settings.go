package tffolder

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Requirement is an entry of required_providers.
type Requirement struct {
	tf.Requirement
	problem.Position
}

const requiredProviders = "required_providers"

var settingsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: requiredProviders}, {Type: "backend", LabelNames: []string{"type"}}, {Type: "cloud"},
}}

// addSettings reads the root module's terraform block. Its required_providers leave the copy for cdk.tf.json, since
// Terraform allows one such block, and the cdktf CLI looks only there.
func (f *file) addSettings(body hcl.Body) {
	if f.dir != f.root {
		return
	}
	content, _, diagnostics := body.PartialContent(settingsSchema)
	f.ok(diagnostics, f.name)
	for _, block := range content.Blocks {
		if block.Type != requiredProviders {
			f.problems.At(at(block.DefRange), "each stack has a state of its own, so this %s block cannot join it; "+
				"move its settings to the stack's backend, in the project file or in Go", block.Type)
			continue
		}
		for _, entry := range attributes(block.Body) {
			f.require(entry)
		}
		if native, isNative := block.Body.(*hclsyntax.Body); isNative {
			const note = "/* required_providers are in cdk.tf.json */"
			f.edits = append(f.edits, edit{block.DefRange.Start.Byte, native.SrcRange.End.Byte, note})
		}
	}
	if blocks := argument(body, requiredProviders); blocks != nil && f.isJSON {
		f.edits = append(f.edits, edit{blocks.Range().Start.Byte, blocks.Range().End.Byte, "[]"})
	}
}

func (f *file) require(entry *hcl.Attribute) {
	if earlier, isRepeated := f.into.Required[entry.Name]; isRepeated && !f.isOverride {
		f.problems.At(at(entry.Range), "the provider %s is also required at %s", entry.Name, earlier.Position)
	}
	required := Requirement{Position: at(entry.Range)}
	required.Source, required.Version = "hashicorp/"+entry.Name, textOf(entry.Expr)
	pairs, diagnostics := hcl.ExprMap(entry.Expr)
	if diagnostics.HasErrors() && required.Version == "" {
		f.problems.At(required.Position, `%s must be like {source = "hashicorp/aws", version = "~> 6.0"}`, entry.Name)
	}
	settings := map[string]*string{"source": &required.Source, "version": &required.Version}
	for _, pair := range pairs {
		switch key := textOf(pair.Key); {
		case key == "configuration_aliases":
		case settings[key] == nil:
			f.problems.At(at(pair.Key.Range()), "unknown key %s%s", key, problem.Suggest(key, []string{"source", "version"}))
		case textOf(pair.Value) == "":
			f.problems.At(at(pair.Key.Range()), "%s must be constant text", key)
		default:
			*settings[key] = textOf(pair.Value)
		}
	}
	f.into.Required[entry.Name] = required
}

// SameSource reports whether two sources name one provider.
func SameSource(a, b string) bool {
	short := func(source string) string {
		source = strings.TrimPrefix(strings.ToLower(source), "registry.terraform.io/")
		return strings.TrimPrefix(strings.TrimPrefix(source, "registry.opentofu.org/"), "hashicorp/")
	}
	return short(a) == short(b)
}
