// Package engine is what package plan and the engines know of each other. Each engine is a package below this one.
//
// An object is declared by a construct (apply.Object), analysed by plan (Object), and placed by its engine (Placed).
package engine

import (
	"cmp"
	"regexp"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Engine turns objects of one cluster into the Terraform that applies them. It is made for one Cluster, which it only
// reads, and one Output.
type Engine interface {
	// Place gives each of the engine's objects its resource. It is called once, even with none.
	Place(objects []*Object) map[*Object]Placed
	// Guard is called for each release, on the cluster's own engine. It returns nil to leave the release as declared.
	Guard(release *Release) *Guards
	// Finish is called once the whole stack is in order.
	Finish(order *Order)
	// Addresses lists the resources that may have applied an object by itself, had it been on this engine.
	Addresses(o *Object) []string
}

// Cluster is a cluster in a stack, and all that the stack puts there.
type Cluster struct {
	apply.Cluster
	Stack string
	// Lent lists the providers that the user's own resources use.
	Lent map[string]bool
	// Objects holds those of every engine.
	Objects  []*Object
	Releases []*Release
	Foreign  Foreign
	// SensitiveVariables matches a reference to any of the stack's sensitive variables. It is nil with none.
	SensitiveVariables *regexp.Regexp
	// Defined reports whether the stack itself installs a kind.
	Defined func(kube.GroupKind) bool
}

// Foreign is what other stacks put in the same cluster. Another cluster of this stack with the same connection, as
// when one is kept beside its new name, counts as a linked stack.
type Foreign struct {
	// Linked lists what linked stacks declare, and this one does not.
	Linked []kube.ID
	// All lists what any other stack of the project declares.
	All []kube.ID
	// Stacks names the stacks that declare those.
	Stacks []string
}

// Release is a declared release. Its Resource is the copy to which plan gives dependencies and overrides.
type Release struct {
	apply.Release
	Position problem.Position
}

// ReleaseID stands for a release among objects, where all that counts is that its namespace is in use.
func ReleaseID(r *apply.Release) kube.ID {
	return kube.HelmRelease.Named(r.ID().Namespace, r.ID().Name)
}

// Output is where the engines of a cluster write. The resources that Place adds are put in order, and those that
// Finish adds are left as they are.
type Output struct {
	*tfdoc.Document
	// Problems that name no file are the cluster's.
	Problems problem.List
	// Needs holds an object that must come before a resource, for one that another engine may have placed.
	Needs map[*tf.Resource]*Object
}

// NewOutput returns an empty output.
func NewOutput() *Output { return &Output{Document: tfdoc.New(), Needs: map[*tf.Resource]*Object{}} }

// Refuse records what is wrong with an object.
func (out *Output) Refuse(o *Object, format string, args ...any) {
	out.Problems = append(out.Problems, o.Problem(format, args...))
}

// Placed is how an object is applied.
type Placed struct {
	Resource *tf.Resource
	// Waiter waits for the object, where Resource does not.
	Waiter *tf.Resource
	// Grouped objects share a resource with all that have the same place in the order. Each comes with a Resource of no
	// name that is not in the output. Plan names one of them for each Group, and adds it to the stack.
	Grouped bool
	// Phase is the same for objects whose resources may each hold something that the other refers to. It may be empty.
	Phase string
	// Unadoptable says that Resource fails when the object exists already.
	Unadoptable bool
}

// Ready is the resource whose end says that the object is applied, and its wait over.
func (p Placed) Ready() *tf.Resource { return cmp.Or(p.Waiter, p.Resource) }

// Guards stand in the order as one with their release. Plan adds them to the stack.
type Guards struct {
	Before, After *tf.Resource
	// Block takes the place of the release's.
	Block tf.Block
}
