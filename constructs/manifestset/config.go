package manifestset

import (
	"io/fs"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/kit"
)

// Engine is the way in which Terraform applies a set.
type Engine string

// The engines.
const (
	// Native applies objects with fluxstack's own provider. The others need only providers from the public registry.
	Native Engine = "native"
	// Kubectl makes one kubectl_manifest an object and one a wait, and sees most drift.
	Kubectl Engine = "kubectl"
	// Helm makes a few releases of generated charts. It sees no drift.
	Helm Engine = "helm"
	// Kubernetes makes one kubernetes_manifest an object, and uses only HashiCorp's providers.
	Kubernetes Engine = "kubernetes"
)

// Scope says whether a kind lives in namespaces.
type Scope string

// The scopes, as a CRD spells them.
const (
	Namespaced    Scope = "Namespaced"
	ClusterScoped Scope = "Cluster"
)

// Config describes a set of objects.
type Config struct {
	// Cluster is where the objects go.
	Cluster *cluster.Cluster `json:"-"`
	// Sources are files, folders, globs, kustomizations, URLs, charts or inline text. Each must hold an object.
	Sources []Source `json:"sources"`
	// Exclude holds globs of files and folders to leave out. One with no slash matches a name at any depth.
	Exclude []string `json:"exclude"`
	// Filter keeps or drops objects. By default all are kept.
	Filter Filter `json:"filter"`
	// Vars are put in for ${name}. Without any, the YAML is not searched for variables.
	Vars map[string]Var `json:"vars"`
	// Patches change the objects that they match, in order. Each must match an object.
	Patches []Patch `json:"patches"`
	// Images replaces the longest matching prefix of each image's name, for a mirror or a tag. Each must match an image.
	Images map[string]string `json:"images"`
	// Namespace is for objects that name none. The default is "default".
	Namespace string `json:"namespace"`
	// Labels go on each object's own metadata, not on selectors or pods.
	Labels map[string]string `json:"labels"`
	// Annotations go on each object's own metadata.
	Annotations map[string]string `json:"annotations"`
	// Scopes says Namespaced or Cluster, by Kind.group, for kinds whose CRD is not in the stack.
	Scopes map[string]Scope `json:"scopes"`
	// AllowUnknownFields accepts fields and kinds that Kubernetes 1.36 lacks, for newer clusters.
	AllowUnknownFields bool `json:"allowUnknownFields"`

	// Engine is native, kubectl, helm or kubernetes. The default is the cluster's.
	Engine Engine `json:"engine"`
	// Wait ends the apply only once each workload has rolled out, and each Job has completed. The default is true.
	Wait *bool `json:"wait"`
	// Timeout bounds each wait. The default is 10m.
	Timeout time.Duration `json:"timeout"`
	// Rules change how some objects are applied. Each must match an object.
	Rules []Rule `json:"rules"`
	// RestartOnChange rolls a workload of this set when the stack changes a ConfigMap or Secret that it reads.
	RestartOnChange bool `json:"restartOnChange"`
	// Teardown lets CRDs, Namespaces and volumes be deleted. Apply it before you remove or destroy them.
	Teardown bool `json:"teardown"`
	// WatchSchemas has no effect, and is accepted so that older project files open.
	WatchSchemas bool `json:"watchSchemas"`

	// Bundle names the releases of engine helm. The default is the set's name; sets that share one are pooled.
	Bundle string `json:"bundle"`
	// Parts is the least number of releases for a phase of the bundle: base, config, credentials, workloads or custom.
	Parts map[string]int `json:"parts"`
	// HandOver makes the bundle leave its objects behind, so that the next apply can move them elsewhere.
	HandOver bool `json:"handOver"`

	// TakeOver lists hand-written resources in this state, such as kubectl_manifest.docs, whose objects this
	// set now manages. Terraform forgets them, and deletes nothing.
	TakeOver []string `json:"takeOver"`
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// Edit changes each object after variables, filter, patches, images and labels, and before the checks.
	Edit func(*unstructured.Unstructured) error `json:"-"`
	// DependsOn comes before every object of the set.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Source is one place that objects come from. In the project file, a plain string is a path or a URL.
type Source struct {
	// Path is a file, a folder or a ** glob. A folder with a kustomization is built.
	Path string `json:"path"`
	// URL serves a file, which is pinned in fluxstack.lock.
	URL string `json:"url"`
	// Inline is YAML text. In Go it may hold cdktf tokens.
	Inline string `json:"inline"`
	// Chart is a Helm chart, which is rendered at synthesis. Helm makes no release of it.
	Chart *Chart `json:"chart"`
	// FS is where Path is looked up, for embedded YAML. An empty Path is all of it.
	FS fs.FS `json:"-"`
	// Objects are Kubernetes' typed objects, unstructured ones, or maps.
	Objects []any `json:"-"`
}

// Paths returns a source for each path or URL.
func Paths(locations ...string) []Source {
	sources := make([]Source, len(locations))
	for i, location := range locations {
		sources[i] = Source{Path: location}
		if kit.IsURL(location) {
			sources[i] = Source{URL: location}
		}
	}
	return sources
}

// UnmarshalText reads the project file's short form.
func (s *Source) UnmarshalText(text []byte) error {
	*s = Paths(string(text))[0]
	return nil
}

// Selector matches the objects for which all that it sets is true.
type Selector struct {
	// Kind is a kind, or Kind.group.
	Kind string `json:"kind"`
	// Name may hold * as a wildcard.
	Name string `json:"name"`
	// Namespace is the object's own or, if it names none, the set's.
	Namespace string `json:"namespace"`
	// Labels must all be on the object.
	Labels map[string]string `json:"labels"`
}

// Filter picks objects. Each selector must match one, since a typo would otherwise go unseen.
type Filter struct {
	// Include keeps only what one of these matches.
	Include []Selector `json:"include"`
	// Exclude then drops what one of these matches.
	Exclude []Selector `json:"exclude"`
}

// Rule changes how the objects that it matches are applied.
type Rule struct {
	// Match picks the objects. An empty one picks all.
	Match Selector `json:"match"`
	// Wait turns the wait for a rollout or a Job on or off.
	Wait *bool `json:"wait"`
	// Conditions are status conditions to wait for, such as Ready or Degraded=False.
	Conditions []string `json:"conditions"`
	// Fields are values to wait for, by path, such as status.phase: Bound.
	Fields map[string]string `json:"fields"`
	// Timeout bounds the wait.
	Timeout time.Duration `json:"timeout"`
	// LeaveFields are never written, and so left to another controller: spec.replicas, for example.
	LeaveFields []string `json:"leaveFields"`
	// Keep leaves the objects in the cluster when they leave the stack.
	Keep bool `json:"keep"`
	// Replace lets engine native delete an object and make it again when an immutable field changes, and run a
	// failed Job again.
	Replace bool `json:"replace"`
	// Adopt has the registry engines take over Secrets with values, and engine kubernetes any object, that
	// already exist. All others are adopted without it.
	Adopt bool `json:"adopt"`
}
