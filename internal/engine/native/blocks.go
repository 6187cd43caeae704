package native

import "github.com/fluxstack/fluxstack/constructs/kit/tf"

// Objects is a fluxstack_objects: one group of the objects in the provider's file.
type Objects struct {
	tf.Meta
	Name   string `json:"name"`
	Inputs Inputs `json:"inputs"`
}

func (*Objects) Type() string { return "fluxstack_objects" }

func (*Objects) TouchAttribute() string { return "name" }

// Inputs is what Terraform works out for a group, by the objects' keys. It is write-only.
type Inputs struct {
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
type Inventory struct{ tf.Meta }

func (*Inventory) Type() string { return "fluxstack_inventory" }

// Cleanup is a fluxstack_cleanup, which deletes the objects that have left the stack.
type Cleanup struct {
	tf.Meta
	After []string `json:"after"`
}

func (*Cleanup) Type() string { return "fluxstack_cleanup" }

// BeforeRelease is a fluxstack_before_release, which prepares each install and upgrade of a release.
type BeforeRelease struct {
	tf.Meta
	Release string `json:"release"`
	Inputs  Inputs `json:"inputs"`
	// Settings repeats the release's arguments, so that a change to any of them reaches this resource too.
	Settings tf.HelmRelease `json:"settings"`
}

func (*BeforeRelease) Type() string { return "fluxstack_before_release" }

// AfterRelease is a fluxstack_after_release, which holds a release's objects to its chart.
type AfterRelease struct {
	tf.Meta
	Release string `json:"release"`
	Inputs  Inputs `json:"inputs"`
}

func (*AfterRelease) Type() string { return "fluxstack_after_release" }

func (*AfterRelease) TouchAttribute() string { return "release" }

func (*AfterRelease) SettledAttribute() string { return "status" }

// GuardedRelease is a helm_release that takes two of its arguments from its BeforeRelease.
type GuardedRelease struct {
	tf.HelmRelease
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
