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

// Touch returns a cheap reference to the resource, for a value whose only job is to depend on it. It refers to id,
// unless the block names another attribute with a method TouchAttribute() string.
func (r *Resource) Touch() string {
	if block, names := r.Block.(interface{ TouchAttribute() string }); names {
		return r.Ref(block.TouchAttribute())
	}
	return r.Ref("id")
}

// Settled returns a value that is unknown in a plan that creates the resource, or upgrades the release. It refers to
// what Touch does, unless the block names another attribute with a method SettledAttribute() string.
func (r *Resource) Settled() string {
	reference := r.Touch()
	if block, names := r.Block.(interface{ SettledAttribute() string }); names {
		reference = r.Ref(block.SettledAttribute())
	}
	return expr.Value("can(%s)", expr.Quote(reference))
}

// Release returns the block of a helm_release, or nil for another resource.
func (r *Resource) Release() *HelmRelease {
	if block, isRelease := r.Block.(interface{ Release() *HelmRelease }); isRelease {
		return block.Release()
	}
	return nil
}

// ProviderOf returns the local name of the provider that a resource type belongs to.
func ProviderOf(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}
