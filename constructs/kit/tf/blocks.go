package tf

// FieldMatch compares a field with a value or, with ValueType "regex", a pattern.
type FieldMatch struct {
	Key       string `json:"key"`
	Value     string `json:"value"`
	ValueType string `json:"value_type,omitempty"`
}

// Metadata is the metadata block of the kubernetes provider's typed resources.
type Metadata struct {
	Name         string            `json:"name,omitempty"`
	GenerateName string            `json:"generate_name,omitempty"`
	Namespace    string            `json:"namespace"`
	Labels       map[string]string `json:"labels,omitempty"`
	Annotations  map[string]string `json:"annotations,omitempty"`
}

// Secret is a kubernetes_secret_v1. Its values are write-only, and are sent when the revision changes.
type Secret struct {
	Meta
	Metadata       Metadata          `json:"metadata"`
	SecretType     string            `json:"type,omitempty"`
	Immutable      bool              `json:"immutable,omitempty"`
	Text           map[string]string `json:"data_wo,omitempty"`
	TextRevision   int               `json:"data_wo_revision,omitempty"`
	Base64         string            `json:"binary_data_wo,omitempty"`
	Base64Revision string            `json:"binary_data_wo_revision,omitempty"`
}

func (*Secret) Type() string { return "kubernetes_secret_v1" }

// HelmRelease is a helm_release.
type HelmRelease struct {
	Meta
	Name            string   `json:"name"`
	Namespace       string   `json:"namespace"`
	Repository      string   `json:"repository,omitempty"`
	Chart           string   `json:"chart"`
	Version         string   `json:"version,omitempty"`
	Values          []string `json:"values,omitempty"`
	CreateNamespace bool     `json:"create_namespace,omitempty"`
	Wait            bool     `json:"wait"`
	WaitForJobs     bool     `json:"wait_for_jobs,omitempty"`
	Timeout         int      `json:"timeout,omitempty"`
	Atomic          bool     `json:"atomic,omitempty"`
	SkipHooks       bool     `json:"disable_webhooks,omitempty"`
	SkipValidation  bool     `json:"disable_openapi_validation,omitempty"`
	TakeOwnership   bool     `json:"take_ownership,omitempty"`
	UpgradeInstall  bool     `json:"upgrade_install,omitempty"`
	// RetryFailed lets an install reuse the name of one that failed, and so never reached state.
	RetryFailed bool `json:"replace,omitempty"`
	MaxHistory  int  `json:"max_history,omitempty"`
	// ResetValues stops Helm from reusing the last values when an upgrade brings none.
	ResetValues bool `json:"reset_values,omitempty"`
	// HideValues, when 1, keeps the provider from copying the values into metadata, which plans print.
	HideValues int `json:"set_wo_revision,omitempty"`
}

func (*HelmRelease) Type() string { return "helm_release" }

// Release lets Resource.Release find the block, even inside another that embeds it.
func (r *HelmRelease) Release() *HelmRelease { return r }

func (*HelmRelease) SettledAttribute() string { return "metadata.revision" }

// Trigger is a terraform_data.
type Trigger struct {
	Meta
	TriggersReplace map[string]string `json:"triggers_replace,omitempty"`
	Input           string            `json:"input,omitempty"`
}

func (*Trigger) Type() string { return "terraform_data" }

// PrivateKey is an ephemeral tls_private_key.
type PrivateKey struct {
	Meta
	Algorithm string `json:"algorithm"`
	Curve     string `json:"ecdsa_curve,omitempty"`
	Bits      int    `json:"rsa_bits,omitempty"`
}

func (*PrivateKey) Type() string { return "tls_private_key" }

// GitLabKey is a gitlab_deploy_key.
type GitLabKey struct {
	Meta
	Project string `json:"project"`
	Title   string `json:"title"`
	Key     string `json:"key"`
	CanPush bool   `json:"can_push"`
	// ExpiresAt needs a newer provider than the rest.
	ExpiresAt string `json:"expires_at,omitempty"`
}

func (*GitLabKey) Type() string { return "gitlab_deploy_key" }

// GitHubKey is a github_repository_deploy_key.
type GitHubKey struct {
	Meta
	Repository string `json:"repository"`
	Title      string `json:"title"`
	Key        string `json:"key"`
	ReadOnly   bool   `json:"read_only"`
}

func (*GitHubKey) Type() string { return "github_repository_deploy_key" }

// RancherSecret is a rancher2_secret. Its values are base64.
type RancherSecret struct {
	Meta
	Name        string            `json:"name"`
	Project     string            `json:"project_id"`
	Namespace   string            `json:"namespace_id,omitempty"`
	Description string            `json:"description,omitempty"`
	Data        string            `json:"data"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (*RancherSecret) Type() string { return "rancher2_secret" }

// RancherSecretV2 is a rancher2_secret_v2. Its values are plain text.
type RancherSecretV2 struct {
	Meta
	Name        string            `json:"name"`
	Cluster     string            `json:"cluster_id"`
	Namespace   string            `json:"namespace"`
	SecretType  string            `json:"type,omitempty"`
	Data        string            `json:"data"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (*RancherSecretV2) Type() string { return "rancher2_secret_v2" }
