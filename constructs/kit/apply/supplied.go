package apply

// Supplied says where the provider finds values of a Secret.
type Supplied struct{}
