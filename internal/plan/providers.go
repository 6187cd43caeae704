package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// declareProviders points each resource at its cluster's provider, and declares the providers so used.
func (a *assembler) declareProviders(clusters []*Cluster, groups []*group) {
	used := map[*Cluster]map[string]string{}
	for _, cluster := range clusters {
		used[cluster] = map[string]string{}
		used[cluster][tf.Native] = a.declareNative(cluster, groups)
		for _, name := range apply.ClusterProviders() {
			if name != tf.Native && cluster.Keep[name] || cluster.Keep[apply.KeepBundles] && name == tf.Helm {
				used[cluster][name] = a.provider(cluster, name)
			}
		}
	}
	for _, step := range a.steps {
		if step.Resource == nil {
			continue
		}
		block := step.Resource.Block
		name := tf.ProviderOf(block.Type())
		if !slices.Contains(apply.ClusterProviders(), name) {
			continue
		}
		if used[step.cluster][name] == "" {
			used[step.cluster][name] = a.provider(step.cluster, name)
		}
		block.Common().Provider = used[step.cluster][name]
		if _, plansOnCluster := block.(*tf.KubernetesManifest); plansOnCluster && step.cluster.MadeInStack {
			a.problems = append(a.problems, step.Objects[0].Problem("engine kubernetes needs the cluster at plan time, but the cluster depends on this stack; use engine: kubectl"))
		}
	}
	for _, cluster := range clusters {
		a.forgetReleases(cluster, used[cluster])
		a.forgetFormerAddresses(cluster, used[cluster])
		a.checkRegistrySettings(cluster)
	}
	// Hand-written resources were mostly made by a provider with no alias, which Terraform needs to let them go.
	for _, u := range a.stack.Units {
		for _, address := range u.TakesOver {
			// A whole module may hold resources of any provider.
			parts := strings.Split(address, ".")
			kind := parts[len(parts)-2]
			for name, provider := range u.Cluster.Providers {
				if provider.Alias = ""; kind == "module" && name != tf.Native || tf.ProviderOf(kind) == name {
					a.document.Declare(provider)
				}
			}
		}
	}
	slices.SortStableFunc(a.document.Providers, func(p, q tf.Provider) int { return strings.Compare(p.Reference(), q.Reference()) })
}

// forgetFormerAddresses lets go of the resources through which a registry engine applied what engine native, or
// another stack, now does. It leaves out those of a provider that is not declared: Terraform refuses a plan while
// state has one, and the blocks would slow down every other plan.
func (a *assembler) forgetFormerAddresses(cluster *Cluster, used map[string]string) {
	isDeclared := func(name string) bool { return used[name] != "" || cluster.Given[name] != "" }
	if !isDeclared(tf.Kubectl) && !isDeclared(tf.Kubernetes) && !isDeclared(tf.Helm) {
		return
	}
	var addresses []string
	for _, m := range a.members[cluster] {
		if m.Engine == apply.Native {
			addresses = append(addresses, engine.FormerAddresses(cluster.Name, m.Object)...)
		}
	}
	for _, id := range a.foreign[cluster].linked {
		addresses = append(addresses, engine.Addresses(cluster.Name, id)...)
	}
	for _, address := range addresses {
		if isDeclared(tf.ProviderOf(address)) {
			a.document.Forgets = append(a.document.Forgets, address)
		}
	}
}

func (a *assembler) provider(cluster *Cluster, name string) string {
	if given := cluster.Given[name]; given != "" {
		return given
	}
	provider, described := cluster.Providers[name]
	if !described {
		a.problems = append(a.problems, cluster.Unit.problem("", "the stack needs the "+name+" provider, but the cluster has only "+
			strings.Join(slices.Sorted(maps.Keys(cluster.Given)), " and ")+"; pass that one too, or describe the connection"))
		return name
	}
	return a.document.Declare(provider)
}

// checkProvidersInState explains what Terraform would report as "Provider configuration not present".
func (a *assembler) checkProvidersInState() {
	for _, reference := range slices.Sorted(maps.Keys(a.stack.InState)) {
		if !slices.ContainsFunc(a.document.Providers, func(p tf.Provider) bool { return p.Reference() == reference }) {
			a.problems = append(a.problems, a.stack.InState[reference])
		}
	}
}
