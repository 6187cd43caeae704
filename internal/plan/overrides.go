package plan

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// override lays each unit's raw Terraform over its resources: by type first, then by address.
func (a *assembler) override() {
	names := map[*Unit][]string{}
	for _, step := range a.steps {
		for _, u := range step.Units {
			r := step.Resource
			// The steps of a group share their resource.
			if r == nil || u.Overrides == nil || step.grouped && slices.Contains(names[u], r.Address()) {
				continue
			}
			for _, key := range []string{r.Block.Type(), r.Address()} {
				names[u] = append(names[u], key)
				if u.Overrides[key] != nil {
					r.Override = jsondata.Merge(r.Override, u.Overrides[key])
				}
			}
		}
	}
	for _, u := range a.stack.Units {
		for _, key := range slices.Sorted(maps.Keys(u.Overrides)) {
			if !slices.Contains(names[u], key) {
				a.refuse(u, "overrides", "%s is neither a type nor an address of its resources%s", key,
					overrideHint(key, names[u]))
			}
		}
	}
}

func overrideHint(key string, names []string) string {
	isForRegistry := slices.Contains([]string{tf.Kubectl, tf.Kubernetes}, tf.ProviderOf(key))
	release := (&tf.HelmRelease{}).Type()
	isForHelperRelease := tf.ProviderOf(key) == tf.Helm && !slices.Contains(names, release)
	isNative := func(name string) bool { return tf.ProviderOf(name) == tf.Native }
	if (isForRegistry || isForHelperRelease) && slices.ContainsFunc(names, isNative) {
		return "; engine native has no such resource, so remove it or set cluster.engine: kubectl"
	}
	return problem.Suggest(key, names)
}
