package tffolder

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// file is one file of a module, as it is parsed.
type file struct {
	*reader
	into *Module
	// name is how messages call the file, and dir is its module's folder.
	name, dir          string
	content            []byte
	isJSON, isOverride bool
	edits              []edit
}

var (
	typeAndName = []string{"type", "name"}
	// Terraform judges all other blocks.
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "resource", LabelNames: typeAndName}, {Type: "data", LabelNames: typeAndName},
		{Type: "ephemeral", LabelNames: typeAndName}, {Type: "module", LabelNames: typeAndName[1:]},
		{Type: "variable", LabelNames: typeAndName[1:]}, {Type: "output", LabelNames: typeAndName[1:]},
		{Type: "provider", LabelNames: typeAndName[1:]}, {Type: "check", LabelNames: typeAndName[1:]},
		{Type: "locals"}, {Type: "import"}, {Type: "terraform"},
	}}
)

func at(place hcl.Range) problem.Position {
	return problem.Position{File: place.Filename, Line: place.Start.Line}
}

// ok records the first error, from which the rest mostly follow.
func (r *reader) ok(diagnostics hcl.Diagnostics, file string) bool {
	for _, d := range diagnostics {
		if d.Severity == hcl.DiagError {
			r.problems.At(at(*cmp.Or(d.Subject, &hcl.Range{Filename: file})), "%s: %s", d.Summary, d.Detail)
			return false
		}
	}
	return true
}

func (r *reader) parse(into *Module, location string) {
	copied, isCopied := r.files[r.place(location)]
	f := &file{
		reader: r, into: into, name: r.shown(location), dir: filepath.Dir(location),
		content: bytes.TrimPrefix(copied.Content, []byte("\ufeff")),
		isJSON:  strings.HasSuffix(location, ".json"), isOverride: overrides(filepath.Base(location)),
	}
	if !isCopied {
		r.problems.At(problem.Position{File: f.name}, "is no file that can be read; if it is a link, mend or remove it")
		return
	}
	if !utf8.Valid(f.content) || bytes.IndexByte(f.content, 0) >= 0 {
		r.problems.At(problem.Position{File: f.name}, "is not UTF-8, which Terraform needs; save it as that")
		return
	}
	parsed, diagnostics := f.syntax()
	if diagnostics.HasErrors() && bytes.Contains(f.content, []byte("\r")) && !bytes.Contains(f.content, []byte("\n")) {
		r.problems.At(problem.Position{File: f.name}, "ends its lines with CR alone; save it with LF or CRLF")
		return
	}
	if !f.ok(diagnostics, f.name) {
		return
	}
	content, _, diagnostics := parsed.Body.PartialContent(fileSchema)
	f.ok(diagnostics, f.name)
	for _, block := range content.Blocks {
		f.add(block)
	}
	f.takeFilesAbove()
	copied.Content = f.edited()
	r.files[r.place(location)] = copied
}

func (f *file) syntax() (*hcl.File, hcl.Diagnostics) {
	if f.isJSON {
		return json.Parse(f.content, f.name)
	}
	return hclsyntax.ParseConfig(f.content, f.name, hcl.InitialPos)
}

// attributes lists a body's arguments in order. In JSON, its blocks look like arguments too.
func attributes(body hcl.Body) (list []*hcl.Attribute) {
	found, _ := body.JustAttributes() // it complains of blocks
	for _, attribute := range found {
		list = append(list, attribute)
	}
	slices.SortFunc(list, func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
	return list
}

// argument is nil for one that the body lacks.
func argument(body hcl.Body, name string) hcl.Expression {
	found, _ := body.JustAttributes()
	if found[name] == nil {
		return nil
	}
	return found[name].Expr
}

func (f *file) add(block *hcl.Block) {
	name := strings.Join(block.Labels, ".")
	switch block.Type {
	case "terraform":
		f.addSettings(block.Body)
	case "locals":
		for _, local := range attributes(block.Body) {
			f.declare("local."+local.Name, local.Range).refer(f.inExpression(local.Expr, nil))
		}
	case "variable":
		declared := f.declare("var."+name, block.DefRange)
		if given := argument(block.Body, "ephemeral"); given != nil {
			value, _ := given.Value(nil) // Terraform reports what is no constant
			declared.IsEphemeral = value.RawEquals(cty.True)
		}
	case "output":
		f.declare("output."+name, block.DefRange).refer(f.inBody(block.Body, nil, "description"))
	case "provider":
		if alias := argument(block.Body, "alias"); alias != nil {
			name += "." + textOf(alias)
		}
		f.declare(providerPrefix+name, block.DefRange).refer(f.inBody(block.Body, nil))
	case "module":
		f.addCall(f.declare("module."+name, block.DefRange), block.Body)
	case "import":
		f.into.loose = append(f.into.loose, f.inBody(block.Body, nil, "to", "provider")...)
	case "check":
		// Its data sources are its own.
		f.into.loose = append(f.into.loose, f.inBody(block.Body, []string{"data"}, "provider")...)
	default:
		declared := f.declare(strings.TrimPrefix(block.Type+"."+name, "resource."), block.DefRange)
		declared.IsEphemeral = block.Type == "ephemeral"
		declared.refer(f.inBody(block.Body, nil, "provider"))
		if chosen := argument(block.Body, "provider"); chosen != nil {
			declared.refer(providerIn(chosen))
		} else if !f.isOverride {
			declared.refer([]Reference{{Address: providerPrefix + tf.ProviderOf(block.Labels[0]), Position: declared.Position}})
		}
	}
}

func (f *file) declare(address string, place hcl.Range) *Block {
	earlier := f.into.Blocks[address]
	if earlier == nil {
		isOverride := f.isOverride && extensionOf(f.name) != ".tofu"
		f.into.Blocks[address] = &Block{Address: address, Position: at(place), IsOverride: isOverride}
	} else if !f.isOverride {
		f.problems.At(at(place), "%s is also declared at %s", Describe(address), earlier.Position)
	}
	return f.into.Blocks[address]
}

func (f *file) addCall(call *Block, body hcl.Body) {
	if call.inputs == nil {
		call.inputs = map[string][]Reference{}
	}
	for _, given := range attributes(body) {
		switch given.Name {
		case "source":
			call.called = f.call(given.Expr)
		case "providers":
			pairs, _ := hcl.ExprMap(given.Expr)
			for _, pair := range pairs {
				call.refer(providerIn(pair.Value))
			}
		case "count", "for_each", "depends_on":
			call.isRepeated = call.isRepeated || given.Name != "depends_on"
			call.refer(f.inArgument(given, nil))
		default:
			call.inputs[given.Name] = append(call.inputs[given.Name], f.inArgument(given, nil)...)
		}
	}
	if call.called == nil || argument(body, "providers") != nil {
		return
	}
	for _, inherited := range call.called.References() {
		if _, isDefault := inherited.DefaultProvider(); isDefault && call.called.Blocks[inherited.Address] == nil {
			call.refer([]Reference{{Address: inherited.Address, Position: call.Position}})
		}
	}
}
