package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
)

// The blocks of a user's folder are no steps. A step that needs one waits for those of ours that the block leads to.

// trail is where some tokens lead.
type trail struct {
	// outside lists the first resources, data sources and modules of the user's on each way.
	outside []string
	ours    []detour
}

// detour is a way through the user's blocks to one of our steps.
type detour struct {
	to      *Step
	through []*tffolder.Block
}

// ReferencesIn lists the references in what Stack.Resolve returns.
func ReferencesIn(resolved string) (references []tffolder.Reference) {
	var data any
	_ = json.Unmarshal([]byte(resolved), &data) // cdktf's own
	jsondata.AnyString(data, func(template string) bool {
		references = append(references, tffolder.InTemplate(template)...)
		return false
	})
	return references
}

func (a *assembler) referencesOf(tokens []string) (references []tffolder.Reference) {
	for _, token := range tokens {
		references = append(references, ReferencesIn(a.stack.Resolve(token))...)
	}
	return references
}

func (a *assembler) trailOf(tokens []string, byAddress map[string]*Step) (t trail) {
	references := a.referencesOf(tokens)
	a.stack.Joined.Walk(references, func(r tffolder.Reference, through []*tffolder.Block) bool {
		if first := byAddress[r.Address]; first != nil {
			t.ours = append(t.ours, detour{first, slices.Clone(through)})
		}
		return true
	})
	a.stack.Joined.Walk(references, func(r tffolder.Reference, _ []*tffolder.Block) bool {
		if strings.HasPrefix(r.Address, "local.") && a.stack.Joined.Blocks[r.Address] != nil {
			return true
		}
		if byAddress[r.Address] == nil && !isAlwaysThere(r.Address) {
			t.outside = append(t.outside, r.Address)
		}
		return false
	})
	return t
}

// followFolder is followTokens for a stack with a folder. It looks at every step, since any may close a cycle.
func (a *assembler) followFolder(g *graph.Graph, byAddress map[string]*Step) {
	trails := map[string]trail{}
	a.detours = map[[2]*Step][]*tffolder.Block{}
	follow := func(step *Step, tokens []string) trail {
		key := strings.Join(tokens, " ")
		if _, known := trails[key]; !known {
			trails[key] = a.trailOf(tokens, byAddress)
		}
		for _, d := range trails[key].ours {
			g.Add(step.index, d.to.index, true)
			a.detours[[2]*Step{step, d.to}] = d.through
		}
		return trails[key]
	}
	connections := map[*Cluster][]string{}
	for _, c := range a.clusters {
		connections[c.Cluster] = append(tokensIn(c.Connection), c.Unit.External...)
	}
	for _, step := range a.steps {
		step.outside = follow(step, append(step.tokens(), a.otherTokens(step)...)).outside
		if step.Resource != nil && step.cluster != nil && !slices.Contains(step.Units, step.cluster.Unit) {
			// These come before all of the cluster's objects alike.
			follow(step, connections[step.cluster])
		}
	}
}

// otherTokens lists the tokens that reach a step's resource, but for those of Step.tokens.
func (a *assembler) otherTokens(step *Step) []string {
	if step.Resource == nil {
		return nil
	}
	var parts []any
	for _, o := range step.Objects {
		parts = append(parts, o.Wait, o.MoreData)
		if !step.grouped {
			parts = append(parts, o.Body)
		}
	}
	for _, u := range step.Units {
		parts = append(parts, u.Overrides[step.Resource.Block.Type()], u.Overrides[step.Address()])
		if step.Resource.Release() != nil && u.Release != nil {
			parts = append(parts, u.Terraform.Locals[strings.TrimPrefix(string(u.Release.SecretValues), "local.")])
		}
	}
	if !step.grouped {
		isIts := func(p tf.Provider) bool { return p.Reference() == step.Resource.Block.Common().Provider }
		if i := slices.IndexFunc(a.document.Providers, isIts); i >= 0 {
			parts = append(parts, a.document.Providers[i])
		}
		parts = append(parts, step.Resource.Block)
	}
	return tokensIn(parts)
}

func tokensIn(value any) []string {
	encoded, _ := json.Marshal(value) // blocks, and checked data
	return expr.Tokens(string(encoded))
}

// blocksBetween names the user's blocks through which one step waits for another.
func (a *assembler) blocksBetween(step, first *Step) (names []string) {
	for _, block := range a.detours[[2]*Step{step, first}] {
		if block.File != "" {
			names = append(names, fmt.Sprintf("%s (%s)", block.Address, block.Position))
		}
	}
	return names
}

// isTraced reports whether the plan sees all that a member's tokens wait for, so that a preferred edge to it can give
// way where it must. A resource that the user has made with cdktf hides what it waits for.
func (a *assembler) isTraced(m member) bool {
	tokens := append(tokensIn(m.Body), m.unit.External...)
	if a.stack.Joined == nil {
		return tokens == nil
	}
	isTraced := true
	a.stack.Joined.Walk(a.referencesOf(tokens), func(r tffolder.Reference, _ []*tffolder.Block) bool {
		isGate := func(u *Unit) bool { return r.Address == "local."+u.Name }
		isSeen := a.stack.Joined.Blocks[r.Address] != nil || r.IsProvider() || isAlwaysThere(r.Address)
		isTraced = isTraced && (isSeen || slices.ContainsFunc(a.stack.Units, isGate))
		return isTraced
	})
	return isTraced
}
