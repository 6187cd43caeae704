package engine

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// FormerAddresses lists every other address that a registry engine may have given an object. Left in state, such an
// address would delete the object while the new one creates it.
func FormerAddresses(cluster string, o *Object) []string {
	// Our own objects have one address on the registry engines.
	if o.Options == nil || o.Options.PinnedVersion && o.Engine != apply.Native {
		return nil
	}
	addresses := Addresses(cluster, o.ID)
	if o.Keep {
		addresses = append(addresses, addressOf(&tf.HelmRelease{}, cluster, o.ID))
	}
	if o.Engine == apply.Native && (o.hasOwnWait() || o.awaited) {
		addresses = append(addresses, waiterAddress(cluster, o.ID))
	}
	if o.FormerID.Name != "" {
		addresses = append(addresses, Addresses(cluster, o.FormerID)...)
	}
	return slices.DeleteFunc(addresses, func(address string) bool {
		return address == o.Resource.Address() || address == o.Ready().Address()
	})
}

// Addresses lists the resources through which a registry engine may apply an object by itself.
func Addresses(cluster string, id kube.ID) []string {
	addresses := []string{addressOf(&tf.KubectlManifest{}, cluster, id), addressOf(&tf.KubernetesManifest{}, cluster, id)}
	if id.GroupKind == kube.Secret {
		addresses = append(addresses, addressOf(&tf.Secret{}, cluster, id))
	}
	if mayHaveOwnRelease(id.GroupKind) {
		addresses = append(addresses, addressOf(&tf.HelmRelease{}, cluster, id))
	}
	// A waiter deletes nothing, but its end would read as the deletion of a workload.
	if id.RollsOut() {
		addresses = append(addresses, waiterAddress(cluster, id))
	}
	return addresses
}

func mayHaveOwnRelease(kind kube.GroupKind) bool {
	return kind == kube.Secret || kind == kube.Job || kind == kube.Pod || kind.HoldsOthers()
}

func addressOf(block tf.Block, cluster string, id kube.ID) string {
	return block.Type() + "." + id.Label(cluster)
}

func waiterAddress(cluster string, id kube.ID) string {
	return addressOf(&tf.KubectlManifest{}, cluster, id) + waiterSuffix
}
