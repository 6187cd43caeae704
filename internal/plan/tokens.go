package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
)

// waitedFor matches what Terraform may have to wait for in an expression. A variable is always there.
var waitedFor = regexp.MustCompile(`(?:^|[^\w.])((?:module|local|(?:data\.|ephemeral\.)?[a-z0-9]+_\w+)\.[A-Za-z_][\w-]*)`)

// followTokens finds what the tokens of a step refer to. Objects that wait for different things cannot share a group.
func (a *assembler) followTokens(g *graph.Graph) {
	if a.stack.Joined == nil && !slices.ContainsFunc(a.steps, isGrouped) {
		return
	}
	byAddress, resolved := map[string]*Step{}, map[string][]string{}
	for _, step := range a.steps {
		if !step.grouped {
			byAddress[step.Address()] = step
		}
	}
	if a.stack.Joined != nil {
		a.followFolder(g, byAddress)
		return
	}
	for i, tokens := range iter.Map(a.steps, func(step **Step) []string { return (*step).tokens() }) {
		step := a.steps[i]
		for _, token := range tokens {
			if _, known := resolved[token]; !known {
				resolved[token] = addressesIn(a.stack.Resolve(token))
			}
			for _, address := range resolved[token] {
				if first := byAddress[address]; first != nil {
					g.Add(step.index, first.index, true)
				} else if !isAlwaysThere(address) {
					step.outside = append(step.outside, address)
				}
			}
		}
	}
}

func isAlwaysThere(address string) bool {
	return strings.HasPrefix(address, "var.") || strings.HasPrefix(address, "data.terraform_remote_state.")
}

func addressesIn(template string) (addresses []string) {
	for _, match := range waitedFor.FindAllStringSubmatch(template, -1) {
		addresses = append(addresses, match[1])
	}
	return addresses
}

// tokens leaves out those of the cluster's DependsOn, which come before all its objects alike.
func (s *Step) tokens() (tokens []string) {
	for _, u := range s.Units {
		tokens = append(tokens, u.External...)
	}
	if s.grouped {
		jsondata.AnyString(map[string]any(s.Objects[0].Body), func(text string) bool {
			if expr.Deferred(text) {
				tokens = append(tokens, expr.Tokens(text)...)
			}
			return false
		})
	}
	return tokens
}
