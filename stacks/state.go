package stacks

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/engine/helm"
	"github.com/fluxstack/fluxstack/internal/files"
)

// localState returns the stack's state if it is a file, and nothing otherwise.
func (b *builder) localState() []byte {
	local, isLocal := b.config.Backend["local"]
	if !isLocal && len(b.config.Backend) > 0 {
		return nil
	}
	location, _ := local["path"].(string)
	state, _ := os.ReadFile(files.Resolve(b.project.Dir, cmp.Or(location, cdk.StateFile(b.name))))
	return state
}

// providerUse is a provider block that resources in state use. Terraform cannot delete them once it is gone.
type providerUse struct{ name, alias string }

var providerAddress = regexp.MustCompile(`provider\[\\"[^"]*/(\w+)\\"\]\.([\w-]+)"`)

func providersIn(state []byte) map[providerUse]bool {
	used := map[providerUse]bool{}
	for _, match := range providerAddress.FindAllSubmatch(state, -1) {
		used[providerUse{string(match[1]), string(match[2])}] = true
	}
	return used
}

// providersToKeep lists those of a cluster's providers that are in use.
func providersToKeep(used map[providerUse]bool, cluster string) (names []string) {
	for _, name := range apply.ClusterProviders() {
		if used[providerUse{name, cluster}] {
			names = append(names, name)
		}
	}
	if used[providerUse{"terraform", helm.GuardAlias(cluster)}] {
		names = append(names, apply.KeepBundles)
	}
	return names
}

// requireHostsInState refuses a stack that has dropped a Git host or a Rancher server while state still holds
// something there. Unlike a cluster, nothing left in the file says how to reach it.
func (b *builder) requireHostsInState(used map[providerUse]bool) {
	required := map[string]problem.Problem{}
	for use := range used {
		if !slices.Contains([]string{"gitlab", "github", "rancher2"}, use.name) || !strings.HasPrefix(use.alias, "at_") {
			continue
		}
		reference := use.name + "." + use.alias
		held := "a registered deploy key"
		step := "apply once with deployKey: {unregister: true}, or with uninstall: true to remove Flux"
		if use.name == "rancher2" {
			held, step = "a Rancher secret", "remove it with terraform destroy -target"
		}
		required[reference] = problem.Problem{Position: b.position(""), Message: fmt.Sprintf(
			"the state of stack %s holds %s, which Terraform cannot delete without the provider %s; "+
				"put its settings back, and %s", b.name, held, reference, step)}
	}
	if len(required) > 0 {
		cdk.StackOf(b.Stack).InState = required
	}
}
