package cdk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// merge makes room in a stack's JSON for the user's folder, and checks the two against each other. fromGo holds the
// addresses of the blocks that the user made with cdktf.
func (s *Stack) merge(tree kube.Map, fromGo map[string]bool) (kube.Map, error) {
	module := &tffolder.Module{}
	if folder := s.folder(); folder != nil {
		module = folder.Module
	} else if s.uses == nil {
		return tree, nil
	}
	for address, value := range s.joinedLocals {
		tree = tree.With(value, "locals", strings.TrimPrefix(address, "local."))
	}
	for address := range module.Blocks {
		if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
			tree = s.withOutputListed(tree, name)
		}
	}
	isTheirs := func(address string) bool {
		return module.Blocks[address] != nil && !module.Blocks[address].IsOverride && !fromGo[address]
	}
	for _, r := range module.WithLocals(s.locals).References() {
		// The folder may store what only a Secret of ours would have read.
		if name, isVariable := strings.CutPrefix(r.Address, "var."); isVariable && !fromGo[r.Address] {
			delete(tree.Map("variable", name), "ephemeral")
		}
	}
	var problems problem.List
	tree = withRequirements(withoutDefaults(withoutVariables(tree, isTheirs), isTheirs), module, &problems)
	known := tfdoc.Addresses(tree)
	s.checkClashes(module, known, &problems)
	s.checkEphemeral(module, tree, &problems)
	for address := range module.Blocks {
		known[address] = true
	}
	for address := range s.readyLocals() {
		known[address] = true
	}
	s.checkReferences(module, known, &problems)
	return tree, problems.Err()
}

// withoutVariables drops those of our variables that the folder declares. Where ours would have kept a Secret's value
// from being empty, another takes its place to do only that.
func withoutVariables(tree kube.Map, isTheirs func(address string) bool) kube.Map {
	for name := range tree.Map("variable") {
		if !isTheirs("var." + name) {
			continue
		}
		for _, validation := range tree.Maps("variable", name, "validation") {
			guard := "fluxstack_has_" + name
			condition := fmt.Sprintf(`${var.%s && try(length(var.%s) > 0, true)}`, guard, name)
			tree = tree.With(map[string]any{
				"description": "Checks another variable. Do not set it.", "type": "bool", "default": true,
				"validation": map[string]any(validation.With(condition, "condition")),
			}, "variable", guard)
		}
		tree = tree.Without("variable", name)
	}
	return withoutEmpty(tree, "variable")
}

// withoutDefaults drops those of our providers with no alias that the folder configures.
func withoutDefaults(tree kube.Map, isTheirs func(address string) bool) kube.Map {
	for name := range tree.Map("provider") {
		if !isTheirs(tffolder.ProviderAddress(name)) {
			continue
		}
		var aliased []any
		for _, block := range tree.Maps("provider", name) {
			if block["alias"] != nil {
				aliased = append(aliased, map[string]any(block))
			}
		}
		tree = tree.Without("provider", name)
		if aliased != nil {
			tree = tree.With(aliased, "provider", name)
		}
	}
	return withoutEmpty(tree, "provider")
}

// withoutEmpty is needed since Terraform refuses a section with no block in it.
func withoutEmpty(tree kube.Map, section string) kube.Map {
	if len(tree.Map(section)) == 0 {
		return tree.Without(section)
	}
	return tree
}

// checkClashes takes the addresses of the stack's other blocks.
func (s *Stack) checkClashes(module *tffolder.Module, others map[string]bool, problems *problem.List) {
	takenOver := slices.Clone(s.encoded.Forgets)
	for _, move := range s.encoded.Moves {
		takenOver = append(takenOver, move.From)
	}
	for _, block := range module.InOrder() {
		switch name := tffolder.Describe(block.Address); {
		case block.IsOverride:
		case others[block.Address] && strings.HasPrefix(name, "provider "):
			problems.At(block.Position, "the stack already has the %s; remove this block to use that one, "+
				"or give it another alias", name)
		case others[block.Address], strings.HasPrefix(block.Address, readyPrefix):
			problems.At(block.Position, "the rest of the stack needs the name of this %s; rename it", name)
		case slices.Contains(takenOver, block.Address):
			problems.At(block.Position, "takeOver names %s; remove this block, or leave it out of takeOver", block.Address)
		}
	}
}

// checkEphemeral says plainly what Terraform would say of a resource that the user has never seen.
func (s *Stack) checkEphemeral(module *tffolder.Module, tree kube.Map, problems *problem.List) {
	stored := map[string]bool{}
	for name, isWriteOnly := range s.encoded.SecretLocals {
		for _, r := range tffolder.InTemplate(tree.String("locals", name)) {
			stored[r.Address] = stored[r.Address] || !isWriteOnly
		}
	}
	for _, block := range module.InOrder() {
		if block.IsEphemeral && stored[block.Address] {
			problems.At(block.Position, "%s is ephemeral, so a Secret that takes it needs engine native; "+
				"the other engines keep a Secret's values, or their hash, in state", block.Address)
		}
	}
}

func (s *Stack) checkReferences(module *tffolder.Module, known map[string]bool, problems *problem.List) {
	for _, r := range s.references() {
		name, isDefault := r.DefaultProvider()
		if isDefault && slices.Contains(lendable, name) && !known[r.Address] && len(s.clusterNodes()) > 1 {
			problems.At(r.Position, "the stack has several clusters, and no default provider %s; choose one, such as %[1]s.%s",
				name, s.clusterNodes()[0].Cluster.Name)
		}
		switch fault := module.Fault(r.Reference, known); {
		case fault == "":
		case s.folder() == nil:
			problems.At(r.Position, "the stack has no terraform folder to declare %s", r.Address)
		case tffolder.IsResource(r.Address):
			problems.At(r.Position, "%s%s", fault, r.hint)
		default:
			problems.At(r.Position, "%s", fault)
		}
	}
}
