package assembly

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/internal/tf"
)

// ClusterProviders lists the providers that a cluster configures.
var ClusterProviders = []string{tf.Kubectl, tf.Kubernetes, tf.Helm}

// declareProviders points each resource at its cluster's provider, and declares the providers so used.
func (a *assembler) declareProviders(clusters []*Cluster) {
	used := map[*Cluster]map[string]string{}
	for _, cluster := range clusters {
		used[cluster] = map[string]string{}
		for _, name := range ClusterProviders {
			if cluster.Keep[name] || cluster.Keep[KeepBundles] && name == tf.Helm {
				used[cluster][name] = a.provider(cluster, name)
			}
		}
	}
	for _, step := range a.steps {
		block := step.Resource.Block
		name := tf.ProviderOf(block.Type())
		if !slices.Contains(ClusterProviders, name) {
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
	// Hand-written resources were mostly made by a provider with no alias, which Terraform needs to let them go.
	for _, u := range a.stack.Units {
		for _, address := range u.TakesOver {
			// A whole module may hold resources of any provider.
			parts := strings.Split(address, ".")
			kind := parts[len(parts)-2]
			for name, provider := range u.Cluster.Providers {
				if provider.Alias = ""; kind == "module" || tf.ProviderOf(kind) == name {
					a.document.Declare(provider)
				}
			}
		}
	}
	slices.SortStableFunc(a.document.Providers, func(p, q tf.Provider) int { return strings.Compare(p.Reference(), q.Reference()) })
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
