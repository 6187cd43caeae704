package tf

// The providers that talk to a cluster.
const (
	Kubernetes = "kubernetes"
	Helm       = "helm"
	Kubectl    = "kubectl"
	Native     = "fluxstack"
)

// Requirement is an entry of required_providers.
type Requirement struct {
	Source  string `json:"source"`
	Version string `json:"version"`
}

// ProviderConfig is the body of a provider block.
type ProviderConfig interface{ Provider() string }

// Provider is a provider block.
//
// Ours have an alias. Without one, Terraform would meet a removed block by guessing a configuration, and
// delete what is left in state from whichever cluster is current.
type Provider struct {
	Alias  string
	Config ProviderConfig
	// Override is raw Terraform JSON to lay over the block.
	Override map[string]any
}

// Reference is what a resource's provider argument takes.
func (p Provider) Reference() string {
	if p.Alias == "" {
		return p.Config.Provider()
	}
	return p.Config.Provider() + "." + p.Alias
}

// Connection is how to reach a cluster, in the words that all its providers share. Empty settings are
// written out, because a missing one is taken from the KUBE_* variables of whoever runs Terraform.
type Connection struct {
	// Kubeconfig is one file, and Kubeconfigs stands for a list of them. Most providers refuse both keys together.
	Kubeconfig        string `json:"config_path,omitempty"`
	Kubeconfigs       string `json:"config_paths,omitempty"`
	Context           string `json:"config_context"`
	Host              string `json:"host"`
	Token             string `json:"token"`
	CA                string `json:"cluster_ca_certificate,omitempty"`
	ClientCertificate string `json:"client_certificate,omitempty"`
	ClientKey         string `json:"client_key,omitempty"`
	ServerName        string `json:"tls_server_name,omitempty"`
	ProxyURL          string `json:"proxy_url,omitempty"`
	Exec              *Exec  `json:"exec,omitempty"`
}

// Exec is a credential plugin.
type Exec struct {
	APIVersion string            `json:"api_version"`
	Command    string            `json:"command"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
}

// NativeProvider configures our own provider.
type NativeProvider struct {
	Connection
	File     string `json:"objects_file"`
	Digest   string `json:"objects_sha256"`
	Applying string `json:"applying"`
	// KubeconfigVariable is what KUBECONFIG said at synthesis, if it decided the connection.
	KubeconfigVariable *string `json:"kubeconfig_variable,omitempty"`
}

func (NativeProvider) Provider() string { return Native }

// KubernetesProvider configures hashicorp/kubernetes.
type KubernetesProvider struct{ Connection }

func (KubernetesProvider) Provider() string { return Kubernetes }

// HelmProvider configures hashicorp/helm.
type HelmProvider struct {
	Connection Connection `json:"kubernetes"`
	QPS        int        `json:"qps"`
	Burst      int        `json:"burst_limit"`
}

func (HelmProvider) Provider() string { return Helm }

// KubectlProvider configures alekc/kubectl.
type KubectlProvider struct {
	Connection
	// Path is written even when empty, or the provider would take all of KUBECONFIG for one file's name.
	Path           string `json:"config_path"`
	LoadKubeconfig bool   `json:"load_config_file"`
	Retries        int    `json:"apply_retry_count"`
}

func (KubectlProvider) Provider() string { return Kubectl }

// BuiltinProvider is Terraform's own provider, which takes no settings.
type BuiltinProvider struct{}

func (BuiltinProvider) Provider() string { return "terraform" }

// GitLabProvider configures gitlabhq/gitlab.
type GitLabProvider struct {
	BaseURL string `json:"base_url"`
	Token   string `json:"token,omitempty"`
}

func (GitLabProvider) Provider() string { return "gitlab" }

// GitHubProvider configures integrations/github.
type GitHubProvider struct {
	BaseURL string `json:"base_url"`
	Owner   string `json:"owner"`
	// Organization repeats Owner. It is deprecated, but GITHUB_OWNER and GITHUB_ORGANIZATION give way to nothing else.
	Organization string `json:"organization"`
	Token        string `json:"token,omitempty"`
}

func (GitHubProvider) Provider() string { return "github" }

// RancherProvider configures rancher/rancher2.
type RancherProvider struct {
	APIURL string `json:"api_url,omitempty"`
	Token  string `json:"token_key,omitempty"`
	CA     string `json:"ca_certs,omitempty"`
}

func (RancherProvider) Provider() string { return "rancher2" }

// AWSProvider configures hashicorp/aws.
type AWSProvider struct {
	Region  string   `json:"region"`
	Profile string   `json:"profile,omitempty"`
	Role    *AWSRole `json:"assume_role,omitempty"`
}

// AWSRole is a role for the aws provider to assume.
type AWSRole struct {
	ARN string `json:"role_arn"`
}

func (AWSProvider) Provider() string { return "aws" }
