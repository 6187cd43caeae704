package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// declareProviders points each resource at its cluster's provider, and declares the providers so used.
func (a *assembler) declareProviders() {
	for _, c := range a.clusters {
		for _, name := range apply.ClusterProviders() {
			if name != tf.Native && c.Keep[name] || c.Keep[apply.KeepBundles] && name == tf.Helm {
				a.provider(c, name)
			}
		}
		for _, step := range a.steps {
			if step.cluster != c.Cluster || step.Resource == nil {
				continue
			}
			meta, name := step.Resource.Block.Common(), tf.ProviderOf(step.Resource.Block.Type())
			if meta.Provider == "" && slices.Contains(apply.ClusterProviders(), name) {
				meta.Provider = a.provider(c, name)
			}
		}
		a.forgetReleases(c)
		a.forgetFormerAddresses(c)
		a.declareHandWritten(c)
		for _, name := range c.Defaults {
			a.declareDefault(c, name)
		}
	}
	slices.SortStableFunc(a.document.Providers, func(p, q tf.Provider) int {
		return strings.Compare(p.Reference(), q.Reference())
	})
}

// declareHandWritten declares providers with no alias. Those mostly made the resources that constructs take over, and
// Terraform needs them to let the resources go.
func (a *assembler) declareHandWritten(c *clusterPlan) {
	for _, u := range c.units {
		for _, address := range u.TakesOver {
			parts := strings.Split(address, ".")
			kind := parts[len(parts)-2]
			for name := range c.Providers {
				// A whole module may hold resources of any provider.
				if kind == "module" && name != tf.Native || tf.ProviderOf(kind) == name {
					a.declareDefault(c, name)
				}
			}
		}
	}
}

func (a *assembler) declareDefault(c *clusterPlan, name string) {
	if provider, described := c.Providers[name]; described {
		provider.Alias = ""
		a.document.Declare(provider)
	}
}

// provider returns the reference to one of a cluster's providers, and declares it the first time.
func (a *assembler) provider(c *clusterPlan, name string) string {
	provider, described := c.Providers[name]
	switch {
	case c.used[name] != "":
	case c.Given[name] != "":
		c.used[name] = c.Given[name]
	case described:
		c.used[name] = a.document.Declare(provider)
	default:
		c.used[name] = name
		a.refuse(c.Unit, "", "the stack needs the %s provider, but the cluster has only %s; "+
			"pass that one too, or describe the connection", name, strings.Join(slices.Sorted(maps.Keys(c.Given)), " and "))
	}
	return c.used[name]
}

// checkProvidersInState explains what Terraform would report as "Provider configuration not present".
func (a *assembler) checkProvidersInState() {
	for _, reference := range slices.Sorted(maps.Keys(a.stack.InState)) {
		if !slices.ContainsFunc(a.document.Providers, func(p tf.Provider) bool { return p.Reference() == reference }) {
			a.problems = append(a.problems, a.stack.InState[reference])
		}
	}
}
