package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// File is all that synthesis tells the provider about one cluster. It holds no Secret's values.
type File struct {
	Stack string `json:"stack"`
	// Cluster is the name of the stack's inventory.
	Cluster string `json:"cluster"`
	// DeployKeys lists the Secrets of generated keys, which the kubernetes provider writes and deletes by name.
	DeployKeys []string `json:"deployKeys,omitempty"`
	// Groups holds the objects of each fluxstack_objects resource, by its name.
	Groups map[string][]*Object `json:"groups"`
	// Servers lists, for each group, the releases and the user's own resources that come before it. They may run the
	// controllers that its objects need.
	Servers map[string][]string `json:"servers"`
	// AllServers lists those of all groups, and the cluster's other releases.
	AllServers []string `json:"allServers,omitempty"`
	// OtherEngines lists the stack's releases in this cluster, and what it declares there on the registry engines.
	OtherEngines []string `json:"otherEngines,omitempty"`
	// OtherStacks lists what the project's other stacks declare in this cluster.
	OtherStacks []string `json:"otherStacks,omitempty"`
	// Unadoptable lists those of OtherEngines whose new resource fails on an object that exists.
	Unadoptable []string `json:"unadoptable,omitempty"`
	// Bundles is a pattern for the names that engine helm gives this stack's releases.
	Bundles string `json:"bundles"`
	// BundleNamespace holds those releases. It is empty if the stack can have none.
	BundleNamespace string `json:"bundleNamespace,omitempty"`
	// Releases holds the cluster's Helm releases by name, as in "apps/shop".
	Releases map[string]*Release `json:"releases,omitempty"`
	// Encrypted holds the files that the objects' supplied values come from, still encrypted.
	Encrypted map[string]EncryptedFile `json:"encrypted,omitempty"`
	// Neighbours names the project's other stacks in this cluster.
	Neighbours []string `json:"neighbours,omitempty"`
}

// IsEmpty is true for a cluster with no inventory and no cleanup.
func (f *File) IsEmpty() bool { return len(f.Groups)+len(f.Releases) == 0 }

// Digest ties a saved plan to the file that it was made from.
func Digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Object is one manifest, and how to apply it.
type Object struct {
	// Key names the object in plans, as in "Deployment apps/web".
	Key        string `json:"key"`
	APIVersion string `json:"apiVersion"`
	// Position is the file and line that declare it.
	Position string `json:"position"`

	// Template is a Spec with a slot for each value that only Terraform knows.
	Template json.RawMessage `json:"template"`
	// SlotMark starts each slot. It is empty when there is none.
	SlotMark string `json:"slotMark,omitempty"`
	Slots    int    `json:"slots,omitempty"`
	// HoldsValues marks a Secret whose data comes from Terraform, write-only.
	HoldsValues bool `json:"holdsValues,omitempty"`
	// Supplied says, by key, where the provider itself finds further values.
	Supplied map[string]Origin `json:"supplied,omitempty"`

	Edges
	// Follows lists the objects whose change calls for a new Prompt.
	Follows []string `json:"follows,omitempty"`
	// Prompt is an annotation that gets a new value at each apply, to make a controller act at once.
	Prompt string `json:"prompt,omitempty"`
	// Reads lists the ConfigMaps and Secrets for whose changes a workload is restarted, and Watched marks each of them.
	Reads   []string `json:"reads,omitempty"`
	Watched bool     `json:"watched,omitempty"`
	// AdoptsFlux lets a source or Kustomization of the stack's Flux into a cluster that flux bootstrap set up.
	AdoptsFlux bool `json:"adoptsFlux,omitempty"`
	// StandIns are the paths of values that give way to what a controller puts there.
	StandIns []string `json:"standIns,omitempty"`
	Timeout  Timeout  `json:"timeout,omitempty"`

	// Defines is the kind that a CRD defines.
	Defines string `json:"defines,omitempty"`
	Keep    bool   `json:"keep,omitempty"`
	Replace bool   `json:"replace,omitempty"`
	// IfMissing objects are created, and never changed or deleted.
	IfMissing bool `json:"ifMissing,omitempty"`
	// RunsOnce marks a Job that deletes itself.
	RunsOnce bool `json:"runsOnce,omitempty"`
	// FormerRelease starts the name of the Helm release through which a registry engine applies this object alone.
	FormerRelease string `json:"formerRelease,omitempty"`
}

// Timeout bounds each wait for an object, in seconds.
type Timeout float64

// Duration is ten minutes for the zero value.
func (t Timeout) Duration() time.Duration {
	return cmp.Or(time.Duration(t*Timeout(time.Second)), 10*time.Minute)
}

// ID is the object's identity.
func (o *Object) ID() kube.ID { return ParseKey(o.Key, o.APIVersion) }

// Edges place an object in the order. A gate stands for all of a construct, which saves an edge for each pair.
type Edges struct {
	// After lists the keys of the objects, and the gates, that come first.
	After []string `json:"after,omitempty"`
	// Gates lists the gates that wait for this object.
	Gates []string `json:"gates,omitempty"`
}

// Spec is what the cluster should hold, and when that counts as done.
type Spec struct {
	Body kube.Map `json:"body"`
	Wait Wait     `json:"wait"`
}

// Wait is what must all hold of an object for it to be ready.
type Wait struct {
	// Status asks for the verdict of kstatus.
	Status     bool        `json:"status,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	Fields     []Field     `json:"fields,omitempty"`
}

// IsZero reports whether there is nothing to wait for.
func (w Wait) IsZero() bool { return !w.Status && w.Conditions == nil && w.Fields == nil }

// Condition is an entry of status.conditions.
type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// Field compares the field at a dotted path with a value or, with SameAs, with another field.
type Field struct {
	Path   string `json:"path"`
	Value  string `json:"value,omitempty"`
	SameAs string `json:"sameAs,omitempty"`
}

// Key names an object. Built-in kinds go without their group.
func Key(id kube.ID) string {
	if id.Builtin() {
		return id.String()
	}
	return FullKey(id)
}

// FullKey names an object with its group, for where no apiVersion stands beside it.
func FullKey(id kube.ID) string {
	id.Kind = id.GroupKind.String()
	return id.String()
}

// ParseKey undoes Key or, with no apiVersion, FullKey.
func ParseKey(key, apiVersion string) kube.ID {
	kindText, name, _ := strings.Cut(key, " ")
	kind := kube.ParseGroupKind(kindText)
	if group, _, hasGroup := strings.Cut(apiVersion, "/"); hasGroup {
		kind.Group = group
	}
	if namespace, rest, namespaced := strings.Cut(name, "/"); namespaced {
		return kind.Named(namespace, rest)
	}
	return kind.Named("", name)
}
