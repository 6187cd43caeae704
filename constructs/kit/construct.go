// Package kit is what fluxstack's constructs are made with. A construct of your own that uses it gets the same order,
// waits, policies, snapshots and errors.
//
// Embed Construct in your type, and call Build from its constructor. The packages below this one hold the values
// that a Builder takes: apply for objects and releases, tf for Terraform blocks, and expr for expressions.
package kit

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/cdk"
)

// Construct makes the type that embeds it a node of cdktf's tree, which others can depend on. Depending on a
// construct means waiting for all that it declares, and for what was put inside it as it was built.
//
// Embed constructs.IConstruct beside it. Without that, jsii takes the Node method for your own, and calls back from
// Node.js each time that cdktf touches the construct.
type Construct struct {
	constructs.Construct
	node *cdk.Node
}

// Node is a pointer to any type that embeds Construct.
type Node interface {
	constructs.Construct
	cdktf.ITerraformDependable
	base() *Construct
}

func (c *Construct) base() *Construct { return c }

// Fqn returns a token for a value that is ready once all of the construct is.
func (c *Construct) Fqn() *string { return new(c.node.Gate()) }

// Token returns a cdktf token for a reference in the construct's stack, such as a resource's attribute.
func Token(c Node, reference expr.Expr) string { return c.base().node.Token(string(reference)) }

// Expression returns a cdktf token for a user's expression, whose references synthesis checks.
func Expression(c Node, source string) string { return c.base().node.Expression(source) }

// Block returns a resource, data source or module of the folder that has joined the construct's stack.
func Block(c Node, address string) cdktf.ITerraformDependable { return c.base().node.Block(address) }

// Provider declares the kubernetes, helm or kubectl provider of a construct's cluster, and returns its reference.
func Provider(c Node, name string) string { return c.base().node.Lend(name) }

// Spec is what all constructs' configs have in common.
type Spec struct {
	// Kind names the construct's package in messages.
	Kind string
	// Config points to the constructor's config, which Build replaces with a checked copy. It may be nil.
	Config any
	// Cluster is nil for a construct that needs none, and a nil pointer when the user left it out.
	Cluster Node
	// DependsOn comes before the construct, and before those inside it.
	DependsOn []cdktf.ITerraformDependable
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any
	// Uninstall leaves out all that the construct and those inside it declare, but for their providers: Terraform
	// needs those to delete what they made.
	Uninstall bool

	isGroup bool
}

// Build adds self to the tree, and calls fill to declare what it holds. If fill records problems, or anything
// panics, the tree is left as it was, and the error is a problem.List.
func Build(self Node, scope constructs.Construct, id string, spec Spec, fill func(*Builder)) error {
	b := &Builder{Scope: self, Label: fmt.Sprintf("%s %q", spec.Kind, id)}
	err := cdk.Guard(func() error { return b.build(self, scope, id, spec, fill) })
	b.Problems.Add("", err)
	node := b.node
	// A Builder that is kept can declare nothing more.
	b.node = nil
	if b.Problems == nil {
		return nil
	}
	if node != nil {
		b.Problems.Add("", node.Remove())
	}
	for i := range b.Problems {
		b.Problems[i].Construct = b.Label
	}
	return b.Problems
}

func (b *Builder) build(self Node, scope constructs.Construct, id string, spec Spec, fill func(*Builder)) error {
	if cdk.IsNil(scope) {
		return errors.New("the scope is nil; pass a stack, or a construct in one")
	}
	if id == "" {
		return errors.New("the id is empty")
	}
	if cdk.IsNil(self) || !embedsOnlyConstruct(reflect.TypeOf(self).Elem()) {
		return fmt.Errorf("%T must point to a struct that embeds kit.Construct, and nothing else but constructs.IConstruct", self)
	}
	b.node = cdk.NewNode(self, &self.base().Construct, unwrap(scope), id, spec.Kind)
	self.base().node = b.node
	b.Label, b.TreePath, b.UniqueName = b.node.Declared.Label, b.node.Path, b.node.Declared.Name
	b.StackName = b.node.Stack.Name
	b.node.Uninstall, b.node.IsGroup = spec.Uninstall, spec.isGroup
	b.Problems.Add("", cdk.Settle(spec.Config))
	b.join(spec.Cluster)
	for _, dependency := range spec.DependsOn {
		b.Problems.Add("dependsOn", b.node.DependOn(unwrap(dependency)))
	}
	for key, override := range spec.Overrides {
		b.node.Declared.Overrides[key] = b.Map("overrides."+key, override)
	}
	fill(b)
	if b.Problems == nil {
		b.node.Finish()
	}
	return nil
}

// embedsOnlyConstruct is what jsii needs, as it takes each embedded field for a part of the construct.
func embedsOnlyConstruct(t reflect.Type) bool {
	var embedded []reflect.Type
	for field := range t.Fields() {
		if field.Anonymous && field.Type != reflect.TypeFor[constructs.IConstruct]() {
			embedded = append(embedded, field.Type)
		}
	}
	return slices.Equal(embedded, []reflect.Type{reflect.TypeFor[Construct]()})
}

// unwrap returns the construct itself for a type of the user's that embeds one, which cdktf would refuse.
func unwrap[T any](value T) T {
	if wrapper, isOurs := any(value).(Node); isOurs && !cdk.IsNil(value) && wrapper.base().node != nil {
		return wrapper.base().node.Construct().(T)
	}
	return value
}

func (b *Builder) join(cluster Node) {
	switch {
	case cluster == nil:
	case cdk.IsNil(cluster):
		b.Problems.Field("cluster", "is required")
	case cluster.base().node.Cluster == nil:
		b.Problems.Field("cluster", "is no cluster, and is in none")
	case cluster.base().node.Stack != b.node.Stack:
		b.Problems.Field("cluster", "belongs to the stack %s; make one in this stack", cluster.base().node.Stack.Name)
	default:
		b.node.Cluster = cluster.base().node.Cluster
		// The cluster is finished, so the Builder gets a copy.
		b.Cluster = b.node.Cluster.Cluster
		b.Cluster.Keep = maps.Clone(b.Cluster.Keep)
		b.Cluster.Given = maps.Clone(b.Cluster.Given)
		b.Cluster.Providers = maps.Clone(b.Cluster.Providers)
	}
}

// Group is a construct that only holds others. Use it as their scope: what depends on it waits for them all, and they
// all wait for what it depends on.
type Group struct {
	Construct
	constructs.IConstruct
}

// NewGroup adds an empty group.
func NewGroup(scope constructs.Construct, id string, dependsOn ...cdktf.ITerraformDependable) (*Group, error) {
	group := &Group{}
	err := Build(group, scope, id, Spec{Kind: "group", DependsOn: dependsOn, isGroup: true}, func(*Builder) {})
	if err != nil {
		return nil, err
	}
	return group, nil
}

// AddPolicy has synthesis pass each object in a scope to a function, which returns the body to apply or an error. The
// function must leave its argument as it is. Package policy offers the same with less to mind.
func AddPolicy(scope constructs.Construct, policy func(kube.Object) (kube.Map, error)) error {
	if cdk.IsNil(scope) {
		return errors.New("the scope is nil; pass an app, a stack, or a construct in one")
	}
	return cdk.AddPolicy(unwrap(scope), policy)
}
