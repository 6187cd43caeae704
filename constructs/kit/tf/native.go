package tf

import "cmp"

// Objects is a fluxstack_objects: one group of the objects in the provider's file.
type Objects struct {
	Meta
	Name   string       `json:"name"`
	Inputs ObjectInputs `json:"inputs"`
}

func (*Objects) Type() string { return "fluxstack_objects" }

// ObjectInputs is what Terraform works out for a group, by the objects' keys. It is write-only.
type ObjectInputs struct {
	// Owner is the id of the inventory.
	Owner   string                 `json:"owner"`
	Values  map[string][]SlotValue `json:"values"`
	Secrets map[string]string      `json:"secrets"`
	// Cluster is the inventory's note of which cluster the plan was made for.
	Cluster string `json:"cluster"`
	// After holds a value for each resource that comes first, which is unknown while that one changes.
	After []string `json:"after"`
}

// SlotValue fills one slot of an object.
type SlotValue struct {
	JSON      string `json:"json"`
	Sensitive string `json:"sensitive"`
}

// Inventory is a fluxstack_inventory, which comes first in a cluster and lists all that the stack may have applied.
type Inventory struct{ Meta }

func (*Inventory) Type() string { return "fluxstack_inventory" }

// Cleanup is a fluxstack_cleanup, which deletes the objects that have left the stack.
type Cleanup struct {
	Meta
	After []string `json:"after"`
}

func (*Cleanup) Type() string { return "fluxstack_cleanup" }

// FluxAdoption is a fluxstack_flux_adoption, which makes way for Flux's release and keys where flux bootstrap has been.
type FluxAdoption struct {
	Meta
	Namespace   string   `json:"namespace"`
	Controllers []string `json:"controllers"`
	Keys        []string `json:"keys"`
}

func (*FluxAdoption) Type() string { return "fluxstack_flux_adoption" }

// PublicKey is a fluxstack_public_key, which reads the public half of a deploy key from its Secret.
type PublicKey struct {
	Meta
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
}

func (*PublicKey) Type() string { return "fluxstack_public_key" }

// BeforeRelease is a fluxstack_before_release, which prepares each install and upgrade of a release.
type BeforeRelease struct {
	Meta
	Release string       `json:"release"`
	Inputs  ObjectInputs `json:"inputs"`
	// Settings repeats the release's arguments, so that a change to any of them reaches this resource too.
	Settings HelmRelease `json:"settings"`
}

func (*BeforeRelease) Type() string { return "fluxstack_before_release" }

// AfterRelease is a fluxstack_after_release, which holds a release's objects to its chart.
type AfterRelease struct {
	Meta
	Release string       `json:"release"`
	Inputs  ObjectInputs `json:"inputs"`
}

func (*AfterRelease) Type() string { return "fluxstack_after_release" }

// GuardedRelease is a helm_release that takes two of its arguments from its BeforeRelease.
type GuardedRelease struct {
	HelmRelease
	Revision     string         `json:"set_wo_revision"`
	Installed    string         `json:"upgrade_install"`
	SecretValues []ReleaseValue `json:"set_wo,omitempty"`
}

// ReleaseValue is one value, as Helm's --set takes it.
type ReleaseValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Type  string `json:"type"`
}

// helmTimeout is the helm provider's default, in seconds.
const helmTimeout = 300

// Seconds is the release's timeout.
func (r *HelmRelease) Seconds() int { return cmp.Or(r.Timeout, helmTimeout) }

// Release returns the block of a helm_release, or nil for another resource.
func (r *Resource) Release() *HelmRelease {
	if guarded, isGuarded := r.Block.(*GuardedRelease); isGuarded {
		return &guarded.HelmRelease
	}
	release, _ := r.Block.(*HelmRelease)
	return release
}
