package tf

// KubectlManifest is a kubectl_manifest.
type KubectlManifest struct {
	Meta
	Body            string    `json:"yaml_body"`
	ServerSideApply bool      `json:"server_side_apply"`
	ForceConflicts  bool      `json:"force_conflicts"`
	FieldManager    string    `json:"field_manager"`
	WaitForRollout  bool      `json:"wait_for_rollout"`
	ApplyOnly       bool      `json:"apply_only,omitempty"`
	WaitForDeletion bool      `json:"wait,omitempty"`
	DeleteCascade   string    `json:"delete_cascade,omitempty"`
	IgnoreFields    []string  `json:"ignore_fields,omitempty"`
	SensitiveFields []string  `json:"sensitive_fields,omitempty"`
	WaitFor         *WaitFor  `json:"wait_for,omitempty"`
	Timeouts        *Timeouts `json:"timeouts,omitempty"`
}

func (*KubectlManifest) Type() string { return "kubectl_manifest" }

// WaitFor is what a kubectl_manifest waits for; all of it must hold at once.
type WaitFor struct {
	Conditions []StatusCondition `json:"condition,omitempty"`
	Fields     []FieldMatch      `json:"field,omitempty"`
}

// StatusCondition is an entry of status.conditions.
type StatusCondition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// FieldMatch compares a field with a value or, with ValueType "regex", a pattern.
type FieldMatch struct {
	Key       string `json:"key"`
	Value     string `json:"value"`
	ValueType string `json:"value_type,omitempty"`
}

// Timeouts bounds the creation of a kubectl_manifest, the one operation for which it takes a limit.
type Timeouts struct {
	Create string `json:"create"`
}

// ManifestTimeouts bounds the operations of a kubernetes_manifest.
type ManifestTimeouts struct {
	Create string `json:"create"`
	Update string `json:"update"`
}

// KubernetesManifest is a kubernetes_manifest.
type KubernetesManifest struct {
	Meta
	Manifest       map[string]any    `json:"manifest"`
	FieldManager   FieldManager      `json:"field_manager"`
	ComputedFields []string          `json:"computed_fields,omitempty"`
	Wait           *ManifestWait     `json:"wait,omitempty"`
	Timeouts       *ManifestTimeouts `json:"timeouts,omitempty"`
}

func (*KubernetesManifest) Type() string { return "kubernetes_manifest" }

// FieldManager says how a kubernetes_manifest applies.
type FieldManager struct {
	Name           string `json:"name"`
	ForceConflicts bool   `json:"force_conflicts"`
}

// ManifestWait is what a kubernetes_manifest waits for. It takes one of the three.
type ManifestWait struct {
	Rollout    bool              `json:"rollout,omitempty"`
	Conditions []StatusCondition `json:"condition,omitempty"`
	Fields     map[string]string `json:"fields,omitempty"`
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

// SecretName identifies a Secret that exists.
type SecretName struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// SecretData is a kubernetes_secret_v1_data: some keys of a Secret that exists.
type SecretData struct {
	Meta
	Metadata     SecretName `json:"metadata"`
	Data         string     `json:"data"`
	FieldManager string     `json:"field_manager"`
	Force        bool       `json:"force"`
}

func (*SecretData) Type() string { return "kubernetes_secret_v1_data" }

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
