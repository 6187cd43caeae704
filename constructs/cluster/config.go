package cluster

import (
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/value"
)

// Engine is the way in which Terraform applies a cluster's objects.
type Engine string

// The engines.
const (
	// Native applies objects with fluxstack's own provider.
	Native Engine = "native"
	// Kubectl needs only providers from the public registry.
	Kubectl Engine = "kubectl"
)

// Config is one way into a cluster: a kubeconfig context, a host, a cloud preset, or inCluster.
type Config struct {
	// Kubeconfig is the file that holds the context. The default is those that KUBECONFIG lists at synthesis,
	// or else ~/.kube/config.
	Kubeconfig string `json:"kubeconfig"`
	// Context names the kubeconfig's context.
	Context string `json:"context"`
	// CurrentContext takes whichever context is current when Terraform runs.
	CurrentContext bool `json:"currentContext"`

	// Host is the API server's URL. With a host, no kubeconfig is read.
	Host string `json:"host"`
	// CA is the server's certificate authority, in PEM. The default is the system's.
	CA value.Value `json:"ca"`
	// Token is a bearer token.
	Token value.Value `json:"token"`
	// Certificates is a client certificate and its key.
	Certificates *Certificates `json:"certificates"`
	// Exec is a plugin that prints credentials.
	Exec *Exec `json:"exec"`
	// ServerName is the name in the server's certificate, if it is not the host's.
	ServerName string `json:"serverName"`
	// ProxyURL is a proxy to reach the host through.
	ProxyURL string `json:"proxyURL"`

	// InCluster uses the service account of the pod that runs Terraform.
	InCluster bool `json:"inCluster"`
	// GKE is a cluster of Google Kubernetes Engine.
	GKE *GKE `json:"gke"`
	// EKS is a cluster of Amazon Elastic Kubernetes Service.
	EKS *EKS `json:"eks"`
	// AKS is a cluster of Azure Kubernetes Service, with Microsoft Entra ID. It needs host and ca.
	AKS *AKS `json:"aks"`

	// Engine applies sets, Secrets, Flux's sync objects and Terraform runs: native, the default, or kubectl.
	Engine Engine `json:"engine"`
	// FormerName is the name under which a renamed cluster was first applied. State goes on using it, so keep it set.
	FormerName string `json:"formerName"`
	// KeepProviders declares providers that nothing uses any more, for the one apply that deletes their last
	// resources: fluxstack, kubectl, kubernetes, helm, or bundles after the last set of engine helm.
	KeepProviders []string `json:"keepProviders"`
	// RecordNamespace holds the record and the releases of the registry engines. The default is "default".
	RecordNamespace string `json:"recordNamespace"`
	// Overrides is raw Terraform JSON for the provider blocks, by provider name.
	Overrides map[string]map[string]any `json:"overrides"`
	// After names the resources and modules in the stack's terraform folder that come before everything in the
	// cluster, such as its node pool. In Go it is DependsOn.
	After []string `json:"dependsOn"`

	// Providers are the stack's own kubernetes, helm or kubectl providers, to use in place of ours. With no
	// other way into the cluster, its engine is kubectl.
	Providers []cdktf.TerraformProvider `json:"-"`
	// DependsOn comes before everything in the cluster: its node pool, for example.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Certificates is a client's identity.
type Certificates struct {
	// Certificate is in PEM.
	Certificate value.Value `json:"certificate"`
	// Key is in PEM.
	Key value.Value `json:"key"`
}

// Exec is a credential plugin, as in a kubeconfig.
type Exec struct {
	// Command is a program on the PATH, or a path.
	Command string `json:"command"`
	// Args are passed as they are, with no shell.
	Args []string `json:"args"`
	// Env adds to the plugin's environment.
	Env map[string]string `json:"env"`
	// APIVersion is what the plugin prints. The default is client.authentication.k8s.io/v1beta1.
	APIVersion string `json:"apiVersion"`
}

// GKE logs in with gke-gcloud-auth-plugin. Without a host, the cluster is looked up by name.
type GKE struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Location is its region or zone.
	Location string `json:"location"`
	// Project defaults to the google provider's.
	Project string `json:"project"`
	// UseToken logs in with a token from the google provider, which lasts an hour, instead of the plugin.
	UseToken bool `json:"useToken"`
}

// EKS logs in with "aws eks get-token". Without a host, the cluster is looked up by name.
type EKS struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Region is its region.
	Region string `json:"region"`
	// Profile names an AWS profile. The default is the environment's credentials.
	Profile string `json:"profile"`
	// RoleARN is a role to assume, for the login and the look-up alike.
	RoleARN string `json:"roleARN"`
	// UseToken logs in with a token from the aws provider, which lasts 15 minutes, instead of the plugin.
	UseToken bool `json:"useToken"`
}

// AKS logs in with "kubelogin get-token", unless the cluster has a token.
type AKS struct {
	// Login is kubelogin's mode, such as workloadidentity, spn or msi. The default is azurecli.
	Login string `json:"login"`
	// TenantID is the Microsoft Entra tenant, which devicecode, interactive and spn need. The default is AZURE_TENANT_ID.
	TenantID string `json:"tenantID"`
	// ClientID is the application or managed identity that logs in. For devicecode and interactive, the default is
	// AKS's own.
	ClientID string `json:"clientID"`
}
