package cdk

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// merge makes room in a stack's JSON for the user's folder, and checks the two against each other. fromGo holds the
// addresses of the blocks that the user made with cdktf.
func (s *Stack) merge(tree kube.Map, fromGo map[string]bool) (kube.Map, error) {
	var problems problem.List
	for address, value := range s.joinedLocals {
		tree = tree.With(value, "locals", strings.TrimPrefix(address, "local."))
	}
	module := &tffolder.Module{}
	if folder := s.folder(); folder != nil {
		module = folder.Module
		tree = withRequirements(giveWay(tree, module, fromGo), module, &problems)
	} else if s.uses == nil {
		return tree, nil
	}
	known := tfdoc.Addresses(tree)
	s.checkClashes(module, known, &problems)
	for address := range module.Blocks {
		known[address] = true
	}
	for address := range s.readyLocals() {
		known[address] = true
	}
	s.checkReferences(module, known, &problems)
	return tree, problems.Err()
}

// giveWay drops our variables and default providers where the folder has its own.
func giveWay(tree kube.Map, module *tffolder.Module, fromGo map[string]bool) kube.Map {
	isTheirs := func(address string) bool {
		return module.Blocks[address] != nil && !module.Blocks[address].IsOverride && !fromGo[address]
	}
	for name := range tree.Map("variable") {
		if isTheirs("var." + name) {
			tree = tree.Without("variable", name)
		}
	}
	for _, r := range module.References() {
		// The folder may store what only a Secret of ours would have read.
		if name, isVariable := strings.CutPrefix(r.Address, "var."); isVariable && !fromGo[r.Address] {
			delete(tree.Map("variable", name), "ephemeral")
		}
	}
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
	for _, section := range []string{"variable", "provider"} {
		if len(tree.Map(section)) == 0 {
			tree = tree.Without(section)
		}
	}
	return tree
}

// withRequirements adds the folder's required_providers to the stack's.
func withRequirements(tree kube.Map, module *tffolder.Module, problems *problem.List) kube.Map {
	for _, name := range slices.Sorted(maps.Keys(module.Required)) {
		theirs, ours := module.Required[name], tree.Map("terraform", "required_providers", name)
		if strings.HasPrefix(theirs.Source, "terraform.io/builtin/") {
			continue
		}
		source := cmp.Or(ours.String("source"), theirs.Source)
		versions := strings.Trim(ours.String("version")+", "+theirs.Version, ", ")
		switch {
		case !tffolder.SameSource(source, theirs.Source):
			problems.At(theirs.Position, "the stack uses %s under the name %s; use that too, after "+
				"`terraform state replace-provider %s %[1]s`, or give yours another name", source, name, theirs.Source)
		case ours != nil && !allowsAny(versions):
			problems.At(theirs.Position, "the stack needs %s %s, which %s rules out; allow one of those versions",
				source, ours.String("version"), theirs.Version)
		}
		// The cdktf CLI fails on a provider with no version.
		required := map[string]any{"source": source, "version": cmp.Or(versions, ">= 0.0.0")}
		tree = tree.With(required, "terraform", "required_providers", name)
	}
	return tree
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// allowsAny tries each bound of some constraints, and the version just above it. It leaves odd ones to Terraform.
func allowsAny(versions string) bool {
	constraints, err := version.NewConstraint(versions)
	if err != nil || strings.Contains(versions, "-") {
		return true
	}
	return slices.ContainsFunc(versionNumber.FindAllString(versions+" 0", -1), func(number string) bool {
		bound, err := version.NewVersion(number)
		if err != nil {
			return true
		}
		at := bound.Segments()
		above, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", at[0], at[1], at[2]+1))
		return err != nil || constraints.Check(bound) || constraints.Check(above)
	})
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
