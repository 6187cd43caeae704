package terraformrun

import (
	"strings"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
)

// API selects the operator that reads the object.
type API string

// The operators.
const (
	// TerraformOperator serves tf.galleybytes.com/v1beta1.
	TerraformOperator API = "terraform-operator"
	// Infrakube, its successor, serves infrakube.galleybytes.com/v1.
	Infrakube API = "infrakube"
)

// Config describes a run.
type Config struct {
	// Cluster is where the run happens. A chart needs none.
	Cluster *cluster.Cluster `json:"-"`
	// Name is the Terraform object's. The default is the construct's id.
	Name string `json:"name"`
	// Namespace defaults to "default".
	Namespace string `json:"namespace"`
	// API is terraform-operator, the default, or infrakube.
	API API `json:"api"`
	// Module is what to run. Changing it starts a new run.
	Module Module `json:"module"`
	// GitSecret opens a private Git module: a token for an HTTPS URL, or a private key for an SSH one.
	GitSecret *SecretKey `json:"gitSecret"`
	// TerraformVersion defaults to 1.5.5, the last that the operator has an image for.
	TerraformVersion string `json:"terraformVersion"`
	// Image is a Terraform task image of your own. The operator takes terraformVersion as its tag; Infrakube needs a tag.
	Image string `json:"image"`

	// Variables are the module's, of any type. They are visible in the object, so use secretVariables for secrets.
	Variables map[string]any `json:"variables"`
	// SecretVariables are variables that come from Secrets in the same namespace.
	SecretVariables map[string]SecretKey `json:"secretVariables"`
	// CredentialsSecret names a Secret whose keys all become environment variables.
	CredentialsSecret string `json:"credentialsSecret"`
	// Credentials are single environment variables that come from Secrets.
	Credentials map[string]SecretKey `json:"credentials"`
	// Env holds plain environment variables, such as AWS_REGION.
	Env map[string]string `json:"env"`
	// ServiceAccount runs the tasks. By default the operator makes one.
	ServiceAccount string `json:"serviceAccount"`
	// Tasks holds options for some tasks only.
	Tasks []Task `json:"tasks"`

	// StateSuffix identifies the state in the kubernetes backend. The default is NAME-state.
	StateSuffix string `json:"stateSuffix"`
	// Backend is a whole terraform block in HCL, to use instead of the kubernetes backend.
	Backend string `json:"backend"`
	// OutputsSecret names a Secret for the module's outputs. Workloads that read it wait for the run.
	OutputsSecret string `json:"outputsSecret"`
	// VolumeSize is that of the working disk, and cannot change later. The operator's default is 2Gi.
	VolumeSize string `json:"volumeSize"`
	// StorageClass is that of the working disk. The default is the cluster's.
	StorageClass string `json:"storageClass"`
	// KeepHistory keeps the pods of earlier runs. By default only the latest run's stay.
	KeepHistory bool `json:"keepHistory"`
	// CleanDisk clears earlier runs from the working disk. The default is true.
	CleanDisk *bool `json:"cleanDisk"`
	// DestroyOnDelete destroys what the module made when the run is removed. By default it stays.
	DestroyOnDelete bool `json:"destroyOnDelete"`
	// Wait ends the apply only once the run has completed. The default is true if there is an outputsSecret.
	Wait *bool `json:"wait"`
	// Timeout bounds the wait. The default is 20m.
	Timeout time.Duration `json:"timeout"`
	// Chart writes a standalone Helm chart to fluxstack/helm/NAME in the stack's folder, and applies nothing.
	Chart bool `json:"chart"`
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// DependsOn comes before the run. The operator and the Secrets that it names do so anyway.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Module is one source of Terraform code. In the project file, a plain string is a folder or a Git source.
type Module struct {
	// Inline is the text of one file, in HCL or JSON.
	Inline string `json:"inline"`
	// Folder is the path of a module with no subfolders.
	Folder string `json:"folder"`
	// Git is a source such as https://host/repo.git//folder?ref=v1, with a ref. Its variables cannot be checked.
	Git string `json:"git"`
	// Stack fills a cdktf stack, which becomes the module. The stack is in an App of its own.
	Stack func(cdktf.TerraformStack) error `json:"-"`
}

// UnmarshalText reads the project file's short form.
func (m *Module) UnmarshalText(text []byte) error {
	source := string(text)
	*m = Module{Folder: source}
	if strings.Contains(source, "://") || strings.HasPrefix(source, "git@") {
		*m = Module{Git: source}
	}
	return nil
}

// SecretKey is one value in a Secret.
type SecretKey struct {
	// Secret is the Secret's name.
	Secret string `json:"secret"`
	// Key is the key in it.
	Key string `json:"key"`
}

// Task holds options for some of the operator's tasks.
type Task struct {
	// For names the tasks: setup, init, plan or apply, the last three also with pre or post before them, each
	// also with -delete after it, or * for all.
	For []string `json:"for"`
	// Env holds environment variables.
	Env map[string]string `json:"env"`
	// Script replaces what the tasks run.
	Script string `json:"script"`
	// Resources are refused, since neither operator reads them. Give the namespace a LimitRange.
	Resources *corev1.ResourceRequirements `json:"resources"`
	// PolicyRules add to the one role that all tasks share, so they need * in for.
	PolicyRules []rbacv1.PolicyRule `json:"policyRules"`
	// Labels go on the pods.
	Labels map[string]string `json:"labels"`
	// Annotations go on the pods.
	Annotations map[string]string `json:"annotations"`
}
