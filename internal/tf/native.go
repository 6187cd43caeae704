package tf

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
