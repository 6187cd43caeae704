package tffolder

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Module is what the files of one folder declare.
type Module struct {
	// Blocks are keyed by their address.
	Blocks map[string]*Block
	// Required is empty but for the root module.
	Required map[string]Requirement

	// loose holds the references of the blocks that nothing can refer to, such as imports.
	loose []Reference
	// feeds lists, for each output, the variables that it depends on.
	feeds map[string][]string
}

// Block is a resource, data source, module call, variable, local value, output or provider.
type Block struct {
	// Address is as in a reference, or like output.host or provider.helm.main.
	Address string
	problem.Position
	// IsOverride says that only an override file has the block, so it must be declared elsewhere.
	IsOverride bool
	// IsEphemeral marks a resource or a variable whose value Terraform may not store.
	IsEphemeral bool

	// references leaves out those of inputs, which holds a module call's variables.
	references []Reference
	inputs     map[string][]Reference
	// called is nil but for the call of a local module.
	called     *Module
	isRepeated bool
}

func (b *Block) refer(references []Reference) { b.references = append(b.references, references...) }

// keywords start the addresses of all blocks but managed resources.
var keywords = []string{"var", "local", "module", "data", "ephemeral", "output", "provider"}

func firstWord(address string) string {
	word, _, _ := strings.Cut(address, ".")
	return word
}

// Describe names a block in a message.
func Describe(address string) string {
	switch word := firstWord(address); {
	case word == "output" || word == "provider":
		return word + " " + strings.TrimPrefix(address, word+".")
	case IsResource(address):
		return "resource " + address
	}
	return address
}

// IsManaged reports whether an address is that of a resource or a module, which an apply may have to make.
func IsManaged(address string) bool { return IsResource(address) || firstWord(address) == "module" }

// IsResource reports whether an address can only be that of a managed resource.
func IsResource(address string) bool { return !slices.Contains(keywords, firstWord(address)) }

// Dependables lists the addresses of the resources, data sources and modules.
func (m *Module) Dependables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Blocks)), func(address string) bool {
		return m.Blocks[address].IsOverride || !IsManaged(address) && firstWord(address) != "data"
	})
}

// References lists every reference in the module's own files.
func (m *Module) References() (all []Reference) {
	for _, block := range m.InOrder() {
		all = append(all, block.needs(Reference{})...)
	}
	return append(all, m.loose...)
}

// WithLocals returns a copy with more local values, each given by its address and template.
func (m *Module) WithLocals(templates map[string]string) *Module {
	copied := *m
	copied.Blocks = map[string]*Block{}
	for address, template := range templates {
		copied.Blocks[address] = &Block{Address: address, references: InTemplate(template)}
	}
	maps.Copy(copied.Blocks, m.Blocks)
	return &copied
}

// output returns the output that a reference to a module call picks, or "" for all.
func (b *Block) output(r Reference) string {
	skipped := 0
	if b.isRepeated {
		skipped = 1
	}
	if len(r.below) <= skipped {
		return ""
	}
	return r.below[skipped]
}

// needs lists what Terraform works out before a reference to the block. For a module's output, that is only the
// variables which lead to it.
func (b *Block) needs(r Reference) []Reference {
	variables := slices.Sorted(maps.Keys(b.inputs))
	if b.called != nil && b.called.Blocks["output."+b.output(r)] != nil {
		variables = b.called.feeds[b.output(r)]
	}
	needed := slices.Clone(b.references)
	for _, name := range variables {
		needed = append(needed, b.inputs[name]...)
	}
	return needed
}

// Walk calls visit for each reference that some others lead to, those too, with the blocks on the way. It goes no
// further where visit returns false. The list of blocks serves only until visit returns.
func (m *Module) Walk(from []Reference, visit func(r Reference, through []*Block) bool) {
	seen := map[[2]string]bool{}
	var walk func(references []Reference, through []*Block)
	walk = func(references []Reference, through []*Block) {
		for _, r := range references {
			block, key := m.Blocks[r.Address], [2]string{r.Address}
			if block != nil && block.called != nil {
				key[1] = block.output(r)
			}
			if seen[key] {
				continue
			}
			seen[key] = true
			if visit(r, through) && block != nil {
				walk(block.needs(r), append(through, block))
			}
		}
	}
	walk(from, nil)
}

func (m *Module) findFeeds() {
	m.feeds = map[string][]string{}
	for address, block := range m.Blocks {
		output, isOutput := strings.CutPrefix(address, "output.")
		if !isOutput {
			continue
		}
		m.feeds[output] = nil
		m.Walk(block.references, func(r Reference, _ []*Block) bool {
			if name, isVariable := strings.CutPrefix(r.Address, "var."); isVariable {
				m.feeds[output] = append(m.feeds[output], name)
			}
			return true
		})
	}
}
