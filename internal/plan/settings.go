package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// checkRegistrySettings refuses the settings of a cluster that were meant for its objects, and now reach none.
func (a *assembler) checkRegistrySettings(cluster *Cluster) {
	if cluster.Engine != apply.Native {
		return
	}
	// Both are needed while the former provider lets its resources go.
	isRepeated := cluster.Providers[tf.Native].Override != nil
	for _, name := range []string{tf.Kubectl, tf.Kubernetes} {
		if len(cluster.Providers[name].Override) > 0 && !isRepeated && !a.hasResourceOf(cluster, name) {
			a.problems = append(a.problems, cluster.Unit.problem("overrides."+name,
				"does not reach engine native, the default; remove it, repeat it under overrides.fluxstack, or set engine: kubectl"))
		}
	}
	if cluster.RecordNamespace != kube.DefaultNamespace && !cluster.Keep[apply.KeepBundles] && a.isAllNative(cluster) {
		a.problems = append(a.problems, cluster.Unit.problem("recordNamespace",
			"is for the registry engines; remove it, as engine native keeps no record in the cluster"))
	}
}

// hasResourceOf is false for a provider that is only kept for what state holds.
func (a *assembler) hasResourceOf(cluster *Cluster, provider string) bool {
	return cluster.Lent[provider] || slices.ContainsFunc(a.steps, func(step *Step) bool {
		return step.cluster == cluster && step.Resource != nil && tf.ProviderOf(step.Resource.Block.Type()) == provider
	})
}

// isAllNative reports whether engine native applies some of a cluster's objects, and no other engine does.
func (a *assembler) isAllNative(cluster *Cluster) bool {
	engines := map[apply.Engine]bool{}
	for _, m := range a.members[cluster] {
		// A generated deploy key has no engine.
		if m.Engine != "" {
			engines[m.Engine] = true
		}
	}
	return len(engines) == 1 && engines[apply.Native]
}
