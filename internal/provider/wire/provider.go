// Package wire is what synthesis and the provider agree on: the provider's name, and the file that tells it
// what to apply.
package wire

// How Terraform knows the provider.
const (
	// Name is the provider's local name, and starts the type of each of its resources.
	Name = "fluxstack"
	// Source is its entry in required_providers.
	Source = "fluxstack/" + Name
	// Versions takes any build, so that a new one leaves the Terraform JSON as it is. The lock file picks one.
	Versions = ">= 0.1.0"
)
