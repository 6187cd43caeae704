package tf

// FluxAdoption is a fluxstack_flux_adoption, which makes way for Flux's release and keys where flux bootstrap has been.
type FluxAdoption struct {
	Meta
	Namespace   string   `json:"namespace"`
	Controllers []string `json:"controllers"`
	Keys        []string `json:"keys"`
}

func (*FluxAdoption) Type() string { return "fluxstack_flux_adoption" }

func (*FluxAdoption) TouchAttribute() string { return "namespace" }

// PublicKey is a fluxstack_public_key, which reads the public half of a deploy key from its Secret.
type PublicKey struct {
	Meta
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
}

func (*PublicKey) Type() string { return "fluxstack_public_key" }

func (*PublicKey) TouchAttribute() string { return "name" }
