// Package tf holds the Terraform blocks that constructs declare. Any struct that embeds Meta, has json tags and
// names its Type is one.
//
// Strings in blocks are literal, but for the markers of package expr.
package tf

import (
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// Block is the body of a resource.
type Block interface {
	Type() string
	Common() *Meta
}

// Meta holds the arguments that Terraform itself gives every resource.
type Meta struct {
	Provider  string     `json:"provider,omitempty"`
	DependsOn []string   `json:"depends_on,omitempty"`
	Lifecycle *Lifecycle `json:"lifecycle,omitempty"`
}

// Common gives access to the Meta of any block.
func (m *Meta) Common() *Meta { return m }

// Lifecycle is a resource's lifecycle block.
type Lifecycle struct {
	IgnoreChanges      []string    `json:"ignore_changes,omitempty"`
	ReplaceTriggeredBy []string    `json:"replace_triggered_by,omitempty"`
	Precondition       []Condition `json:"precondition,omitempty"`
	Postcondition      []Condition `json:"postcondition,omitempty"`
}

// Condition stops a plan when it is false, or the apply if it is known only then.
type Condition struct {
	Condition    string `json:"condition"`
	ErrorMessage string `json:"error_message"`
}

// Mode is the keyword of a block that is not a managed resource.
type Mode string

// The modes. The zero value is a managed resource.
const (
	Managed   Mode = ""
	Data      Mode = "data"
	Ephemeral Mode = "ephemeral"
)

// Resource is a named block.
type Resource struct {
	Mode  Mode
	Name  string
	Block Block
	// After lists the resources that must come first.
	After []*Resource
	// Override is raw Terraform JSON to lay over the block.
	Override map[string]any
}

// Address is how Terraform and its state know the resource.
func (r *Resource) Address() string {
	if r.Mode == Managed {
		return r.Block.Type() + "." + r.Name
	}
	return string(r.Mode) + "." + r.Block.Type() + "." + r.Name
}

// Attribute returns the expression for one of the resource's attributes.
func (r *Resource) Attribute(name string) expr.Expr { return expr.Expr(r.Address() + "." + name) }

// Ref returns text that stands for one of the resource's attributes.
func (r *Resource) Ref(attribute string) string { return r.Attribute(attribute).Text() }

// Touch returns a cheap reference to the resource, for a value whose only job is to depend on it.
func (r *Resource) Touch() string {
	switch r.Block.(type) {
	case *KubernetesManifest:
		return r.Ref("manifest.kind")
	case *FluxAdoption:
		return r.Ref("namespace")
	case *Objects, *PublicKey:
		return r.Ref("name")
	case *AfterRelease:
		return r.Ref("release")
	}
	return r.Ref("id")
}

// Settled returns a value that is unknown in a plan that creates the resource, or upgrades the release.
func (r *Resource) Settled() string {
	reference := r.Touch()
	if r.Release() != nil {
		reference = r.Ref("metadata.revision")
	}
	if _, isAfterRelease := r.Block.(*AfterRelease); isAfterRelease {
		reference = r.Ref("status")
	}
	return expr.Value("can(%s)", expr.Quote(reference))
}

// ProviderOf returns the local name of the provider that a resource type belongs to.
func ProviderOf(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}
