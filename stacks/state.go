package stacks

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"regexp"

	"github.com/fluxstack/fluxstack/internal/assembly"
	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/problem"
)

// localState returns the stack's state if it is a file, and nothing otherwise.
func (b *builder) localState() []byte {
	local, isLocal := b.config.Backend["local"]
	if !isLocal && len(b.config.Backend) > 0 {
		return nil
	}
	location, _ := local["path"].(string)
	state, _ := os.ReadFile(files.Resolve(b.project.Dir, cmp.Or(location, bridge.StateFile(b.name))))
	return state
}

// providersInState lists a cluster's providers that resources in state still use. Terraform cannot delete
// those resources once the provider's block is gone.
func providersInState(state []byte, cluster string) (names []string) {
	uses := func(provider, alias string) bool { return bytes.Contains(state, []byte("/"+provider+`\"].`+alias+`"`)) }
	for _, name := range assembly.ClusterProviders {
		if uses(name, cluster) {
			names = append(names, name)
		}
	}
	if uses("terraform", engine.GuardAlias(cluster)) {
		names = append(names, assembly.KeepBundles)
	}
	return names
}

var hostProvider = regexp.MustCompile(`/(gitlab|github|rancher2)\\"\]\.(at_\w+)"`)

// requireHostsInState refuses a stack that has dropped a Git host or a Rancher server while state still holds
// something there. Unlike a cluster, nothing left in the file says how to reach it.
func (b *builder) requireHostsInState(state []byte) {
	required := map[string]problem.Problem{}
	for _, match := range hostProvider.FindAllSubmatch(state, -1) {
		reference := fmt.Sprintf("%s.%s", match[1], match[2])
		held, step := "a registered deploy key", "apply once with deployKey: {unregister: true}, or with uninstall: true to remove Flux"
		if string(match[1]) == "rancher2" {
			held, step = "a Rancher secret", "remove it with terraform destroy -target"
		}
		required[reference] = problem.Problem{Position: b.position(""), Message: fmt.Sprintf(
			"the state of stack %s holds %s, which Terraform cannot delete without the provider %s; put its settings back, and %s", b.name, held, reference, step)}
	}
	if len(required) > 0 {
		bridge.ModelOf(b.Stack).InState = required
	}
}
