package apply

import "github.com/fluxstack/fluxstack/constructs/kit/tf"

// Cluster is a way to reach a cluster.
type Cluster struct {
	// Name is part of every address, and the alias of the providers.
	Name string
	// Engine applies the objects of every construct that names no other.
	Engine Engine
	// Connection is empty when the user's own providers are the only way in.
	Connection tf.Connection
	// Providers holds the block to declare for each provider, should it be used.
	Providers map[string]tf.Provider
	// Given holds the references of providers that the user declared.
	Given map[string]string
	// Keep holds the providers to declare even if nothing uses them.
	Keep map[string]bool
	// RecordNamespace holds what the registry engines note down in the cluster.
	RecordNamespace string
	// MadeInStack says that the cluster may not exist when Terraform plans.
	MadeInStack bool
}

// ClusterProviders lists the providers that a cluster configures.
func ClusterProviders() []string { return []string{tf.Native, tf.Kubectl, tf.Kubernetes, tf.Helm} }

// KeepBundles is the entry of Cluster.Keep that stands for the guard on Helm bundles.
const KeepBundles = "bundles"
