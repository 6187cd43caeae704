package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// forgetFormerAddresses lets go of every other address that an engine may have given an object. Left in state, such an
// address would delete the object while the new one creates it.
func (a *assembler) forgetFormerAddresses(c *clusterPlan) {
	// For what engine native or another stack now applies, the addresses of a provider that is not declared are left out.
	// Terraform refuses a plan while state has one, and the blocks would slow down every other plan.
	isDeclared := func(provider string) bool { return c.used[provider] != "" || c.Given[provider] != "" }
	forgetDeclared := func(addresses []string) {
		for _, address := range addresses {
			if isDeclared(tf.ProviderOf(address)) {
				a.document.Forgets = append(a.document.Forgets, address)
			}
		}
	}
	declaresAny := isDeclared(tf.Kubectl) || isDeclared(tf.Kubernetes) || isDeclared(tf.Helm)
	for _, m := range c.members {
		switch {
		case m.Engine == apply.Native:
			if declaresAny {
				forgetDeclared(c.formerAddresses(m.Object))
			}
		// Our own objects have one address on the registry engines.
		case m.Resource == nil && !m.Options.PinnedVersion:
			a.document.Forgets = append(a.document.Forgets, c.formerAddresses(m.Object)...)
		}
	}
	for _, id := range c.foreign.Linked {
		forgetDeclared(c.addresses(knownOnlyAs(id)))
	}
}

func (c *clusterPlan) formerAddresses(o *engine.Object) []string {
	addresses := c.addresses(o)
	if o.FormerID.Name != "" {
		addresses = append(addresses, c.addresses(knownOnlyAs(o.FormerID))...)
	}
	applies, awaits := c.placed[o].Resource.Address(), c.placed[o].Ready().Address()
	return slices.DeleteFunc(addresses, func(address string) bool { return address == applies || address == awaits })
}

func (c *clusterPlan) addresses(o *engine.Object) (addresses []string) {
	for _, e := range c.engines {
		addresses = append(addresses, e.Addresses(o)...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func knownOnlyAs(id kube.ID) *engine.Object {
	return &engine.Object{Object: apply.Object{Object: kube.Object{ID: id}, Options: &apply.Options{}}}
}

// forgetReleases lets go of the releases that another stack declares, in case they came from this one.
func (a *assembler) forgetReleases(c *clusterPlan) {
	for _, id := range c.foreign.All {
		if id.GroupKind != kube.HelmRelease {
			continue
		}
		address := (&tf.Resource{Name: id.Label(c.Name), Block: &tf.HelmRelease{}}).Address()
		if slices.ContainsFunc(a.document.Resources, func(r *tf.Resource) bool { return r.Address() == address }) {
			continue
		}
		// Terraform needs the provider to let go of a resource, and only local state tells whether there is one.
		a.provider(c, tf.Helm)
		a.document.Forgets = append(a.document.Forgets, address)
	}
}
