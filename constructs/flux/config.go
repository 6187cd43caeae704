package flux

import (
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// Controller is one of Flux's controllers.
type Controller string

// The controllers.
const (
	SourceController          Controller = "source"
	KustomizeController       Controller = "kustomize"
	HelmController            Controller = "helm"
	NotificationController    Controller = "notification"
	ImageReflectorController  Controller = "image-reflector"
	ImageAutomationController Controller = "image-automation"
	SourceWatcher             Controller = "source-watcher"
)

// Config describes Flux and what it syncs. The main repository and its Kustomization, both named flux-system,
// are set here directly; Repositories and Kustomizations add more.
type Config struct {
	// Cluster is where Flux goes.
	Cluster *cluster.Cluster `json:"-"`
	// URL is a clone URL as you copy it, or an oci:// URL. An SSH one gets a deploy key.
	URL string `json:"url"`
	// Branch is the branch to follow. With no tag, semver or commit either, it is main.
	Branch string `json:"branch"`
	// Tag is a tag to follow. For OCI, the default is latest.
	Tag string `json:"tag"`
	// Semver follows the highest tag in a range.
	Semver string `json:"semver"`
	// Commit is a full commit hash or, for OCI, a digest.
	Commit string `json:"commit"`
	// Path is the folder to apply. The default is the root or, if there are kustomizations, none.
	Path string `json:"path"`
	// Interval is how often to look for changes. The default is 1m.
	Interval time.Duration `json:"interval"`
	// Prune deletes what is removed from the repository. The default is true.
	Prune *bool `json:"prune"`
	// DeployKey is the key for an SSH URL.
	DeployKey deploykey.Config `json:"deployKey"`
	// Credentials are for an HTTPS or OCI URL. Without them, the repository must be public.
	Credentials *Credentials `json:"credentials"`
	// ExistingSecret names a Secret in Flux's namespace to use instead of a deploy key or credentials.
	ExistingSecret string `json:"existingSecret"`
	// Insecure allows plain HTTP.
	Insecure bool `json:"insecure"`
	// Substitute holds values for ${name} in the repository's YAML.
	Substitute map[string]string `json:"substitute"`
	// SubstituteFrom holds more, from objects in Flux's namespace.
	SubstituteFrom []Reference `json:"substituteFrom"`
	// AgeKey is an age identity with which every Kustomization decrypts SOPS files.
	AgeKey value.Value `json:"ageKey"`

	// Repositories are further sources, by name.
	Repositories map[string]Repository `json:"repositories"`
	// Kustomizations are further folders to apply, by name.
	Kustomizations map[string]Kustomization `json:"kustomizations"`

	// Controllers are those to install. The default is source, kustomize, helm and notification; there are also
	// image-reflector, image-automation and source-watcher.
	Controllers []Controller `json:"controllers"`
	// Registry replaces ghcr.io/fluxcd in every image, the check Job's too.
	Registry string `json:"registry"`
	// ImagePullSecret names a Secret in Flux's namespace for that registry.
	ImagePullSecret string `json:"imagePullSecret"`
	// Tolerations go on every pod, the check Job's too.
	Tolerations []corev1.Toleration `json:"tolerations"`
	// WorkloadIdentity is the cloud identity of the source controller, for credentials with a provider.
	WorkloadIdentity WorkloadIdentity `json:"workloadIdentity"`
	// Release is the Helm release. The default is the published flux2 chart, as flux in flux-system.
	Release helmrelease.Config `json:"release"`
	// Wait ends the apply only once the first sync is Ready. The default is true, unless you register the
	// deploy key yourself.
	Wait *bool `json:"wait"`
	// Timeout bounds the wait for each source and Kustomization. The default is 5m.
	Timeout time.Duration `json:"timeout"`
	// Adopt takes over a Flux that flux bootstrap set up, with its workloads running. It needs engine native.
	Adopt bool `json:"adopt"`
	// Teardown makes removing Flux delete its workloads, CRDs and namespace too. Apply it first.
	Teardown bool `json:"teardown"`
	// Uninstall removes Flux from a stack that stays. After that apply, delete the config.
	Uninstall bool `json:"uninstall"`
	// Overrides is raw Terraform JSON for the sync objects, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// DependsOn comes before the release.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Repository is a Git or OCI source.
type Repository struct {
	// URL is a clone URL as you copy it, or an oci:// URL. An SSH one gets a deploy key.
	URL string `json:"url"`
	// Branch is the branch to follow. With no tag, semver or commit either, it is main.
	Branch string `json:"branch"`
	// Tag is a tag to follow. For OCI, the default is latest.
	Tag string `json:"tag"`
	// Semver follows the highest tag in a range.
	Semver string `json:"semver"`
	// Commit is a full commit hash or, for OCI, a digest.
	Commit string `json:"commit"`
	// Interval is how often to look for changes. The default is 1m.
	Interval time.Duration `json:"interval"`
	// DeployKey is the key for an SSH URL.
	DeployKey deploykey.Config `json:"deployKey"`
	// Credentials are for an HTTPS or OCI URL. Without them, the repository must be public.
	Credentials *Credentials `json:"credentials"`
	// ExistingSecret names a Secret in Flux's namespace to use instead of a deploy key or credentials.
	ExistingSecret string `json:"existingSecret"`
	// Insecure allows plain HTTP.
	Insecure bool `json:"insecure"`
}

// Credentials reach a repository over HTTPS.
type Credentials struct {
	// Username defaults to "git", which GitLab and GitHub accept with a token.
	Username value.Value `json:"username"`
	// Password is a password or an access token.
	Password value.Value `json:"password"`
	// BearerToken is for Git hosts that take no password.
	BearerToken value.Value `json:"bearerToken"`
	// GitHubApp logs in to a Git repository as a GitHub App.
	GitHubApp *GitHubApp `json:"githubApp"`
	// Provider logs in with the source controller's cloud identity: aws, azure or gcp for OCI, and azure for Git.
	Provider Provider `json:"provider"`
	// CA is the host's certificate authority. The default is the system's.
	CA value.Value `json:"ca"`
}

// GitHubApp is an App that is installed on the repository, and may read its contents.
type GitHubApp struct {
	// ID is the App ID, a number. It is not the client ID.
	ID string `json:"id"`
	// PrivateKey is the PEM file that GitHub made for the App.
	PrivateKey value.Value `json:"privateKey"`
	// InstallationID is a number. By default Flux looks up the installation of the repository's owner.
	InstallationID string `json:"installationID"`
	// APIURL is the host's API. The default follows from the repository's host.
	APIURL string `json:"apiURL"`
}

// Provider is a cloud that Flux can log in to without a secret.
type Provider string

// The clouds.
const (
	AWS   Provider = "aws"
	Azure Provider = "azure"
	GCP   Provider = "gcp"
)

// WorkloadIdentity binds the source controller's ServiceAccount to identities in clouds. Leave it out where
// the cloud keeps the binding itself, as EKS Pod Identity does.
type WorkloadIdentity struct {
	// AWSRoleARN is an IAM role for service accounts.
	AWSRoleARN string `json:"awsRoleARN"`
	// GCPServiceAccount is the email address of a Google service account.
	GCPServiceAccount string `json:"gcpServiceAccount"`
	// AzureClientID is that of a managed identity or an application.
	AzureClientID string `json:"azureClientID"`
	// AzureTenantID defaults to the cluster's tenant.
	AzureTenantID string `json:"azureTenantID"`
}

// Kustomization is a folder that Flux applies.
type Kustomization struct {
	// Repository names one of the repositories. The default is the main one.
	Repository string `json:"repository"`
	// Path is the folder. The default is the root.
	Path string `json:"path"`
	// After names the Kustomizations that must be Ready first.
	After []string `json:"dependsOn"`
	// Interval is how often to undo drift. A new commit is applied at once. The default is 10m.
	Interval time.Duration `json:"interval"`
	// Prune deletes what is removed from the repository. The default is true.
	Prune *bool `json:"prune"`
	// TargetNamespace moves every object into one namespace.
	TargetNamespace string `json:"targetNamespace"`
	// WaitForHealth makes it Ready only once all that it applied is healthy.
	WaitForHealth bool `json:"waitForHealth"`
	// Substitute holds values for ${name} in the YAML.
	Substitute map[string]string `json:"substitute"`
	// SubstituteFrom holds more, from objects in Flux's namespace.
	SubstituteFrom []Reference `json:"substituteFrom"`
}

// Reference names a ConfigMap or a Secret.
type Reference struct {
	// ConfigMap is a ConfigMap's name.
	ConfigMap string `json:"configMap"`
	// Secret is a Secret's name.
	Secret string `json:"secret"`
	// Optional lets it be missing.
	Optional bool `json:"optional"`
}
