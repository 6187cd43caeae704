// Package cdk is the only place that calls jsii. It hangs fluxstack's constructs and their resources in cdktf's
// tree, reads what the user has done to that tree, and has each stack planned and written.
package cdk

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	jsiiruntime "github.com/aws/jsii-runtime-go/runtime"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Node is one of our constructs.
type Node struct {
	Stack *Stack
	// Path is the construct's path below its stack.
	Path string
	// Declared is what the construct holds. Its place in the order is left for each plan to fill in.
	Declared plan.Unit
	// Cluster is nil for a construct that needs none.
	Cluster *Cluster
	// Uninstall leaves out what the construct, and those inside it, have declared.
	Uninstall bool
	// IsGroup lets the construct take members after it is finished.
	IsGroup bool
	// Reads lists the user's files that Terraform will open, as the user spelled them.
	Reads []string

	construct constructs.Construct
	place     constructs.Node
	// outer is the construct that this one is a member of. One that is finished takes no more members, unless it is a group.
	outer *Node
	// blocks are the user's own members.
	blocks []block
	// dependsOn also holds for the construct's members, and waitsFor does not.
	dependsOn, waitsFor dependencies
	claims              []string
	tokens              map[string]string
	// removed lists the declared resources whose nodes the user has taken out of the tree.
	removed []*tf.Resource
	// wanted says that something of the user's refers to the construct's gate.
	wanted bool
	// lent lists the providers of the cluster that the user's own resources use.
	lent []string
}

// Cluster is a cluster, and the construct that describes it.
type Cluster struct {
	apply.Cluster
	Node *Node
}

// dependencies are constructs of ours, and the tokens of other things.
type dependencies struct {
	nodes  []*Node
	tokens []string
}

// NewNode puts self in the tree. embedded points to the field through which it gets the methods of a construct.
func NewNode(self constructs.Construct, embedded *constructs.Construct, scope constructs.Construct, id, kind string) *Node {
	stack := StackOf(scope)
	// jsii does this itself only for a field of the outermost struct.
	jsiiruntime.InitJsiiProxy(embedded)
	constructs.NewConstruct_Override(self, scope, &id)
	n := &Node{Stack: stack, construct: self, place: self.Node(), tokens: map[string]string{}}
	n.Path = stack.pathOf(n.place)
	// The constructs library spells a slash in an id as two dashes.
	asWritten := strings.TrimSuffix(n.Path, strings.ReplaceAll(id, "/", "--")) + id
	n.Declared = plan.Unit{
		Label:     fmt.Sprintf("%s %q", kind, asWritten),
		Name:      "fluxstack_" + kube.Slug(n.Path, '_') + "_" + expr.Digest(n.Path, 6),
		Caller:    caller(stack.Dir),
		Terraform: tfdoc.New(),
		Overrides: map[string]map[string]any{},
	}
	for _, open := range stack.open {
		if open.holds(n) {
			n.outer = open
		}
	}
	stack.nodes, stack.open = append(stack.nodes, n), append(stack.open, n)
	stack.nodeAt[n.place] = n
	stackAround.Store(self, stack)
	stack.changed()
	return n
}

// Construct returns the value that cdktf knows the construct by.
func (n *Node) Construct() constructs.Construct { return n.construct }

// Finish says that the construct has declared all that it will.
func (n *Node) Finish() {
	s := n.Stack
	s.changed()
	if !n.IsGroup {
		s.open = slices.DeleteFunc(s.open, func(open *Node) bool { return open == n })
	}
	if s.app.isSealed {
		return
	}
	n.gatherBlocks()
	if !n.isUninstalled() {
		n.addDeclaredResources()
	}
}

// chain lists the construct, and each that it is a member of.
func (n *Node) chain() (nodes []*Node) {
	for ; n != nil; n = n.outer {
		nodes = append(nodes, n)
	}
	return nodes
}

func (n *Node) isUninstalled() bool {
	return slices.ContainsFunc(n.chain(), func(outer *Node) bool { return outer.Uninstall })
}

// Remove takes a construct that has failed out of the tree, with those inside it.
func (n *Node) Remove() error {
	n.Stack.forget(n.holds)
	return Guard(func() error {
		n.place.Scope().Node().TryRemoveChild(n.place.Id())
		return nil
	})
}

// holds reports whether another construct is this one, or inside it.
func (n *Node) holds(other *Node) bool { return isWithin(other.Path, n.Path) }

func isWithin(path, scope string) bool {
	rest, found := strings.CutPrefix(path, scope)
	return found && (scope == "" || rest == "" || rest[0] == '/')
}

// Gate returns a token for a value that is ready once all of the construct is.
func (n *Node) Gate() string {
	n.wantGate()
	return n.Token(n.gate())
}

func (n *Node) gate() string { return "local." + n.Declared.Name }

func (n *Node) wantGate() {
	if !n.wanted {
		n.wanted = true
		n.Stack.changed()
	}
}

// Token returns a cdktf token for a reference in the construct's stack.
func (n *Node) Token(reference string) string {
	if n.tokens[reference] == "" {
		// Only an element's own token knows its stack, which a reference from another stack needs.
		head, rest, _ := strings.Cut(reference, ".")
		element := cdktf.NewTerraformElement(n.construct, new("@"+reference), &head)
		element.OverrideLogicalId(&rest)
		n.tokens[reference] = *element.Fqn()
	}
	return n.tokens[reference]
}

// Lend has the cluster declare a provider for the user's own resources, and returns its reference.
func (n *Node) Lend(provider string) string {
	cluster := n.Cluster
	cluster.Node.lent = append(cluster.Node.lent, provider)
	n.Stack.changed()
	return cmp.Or(cluster.Given[provider], provider+"."+cluster.Name)
}

// Claim takes a name that one construct of the stack may hold. If another has it, Claim returns that one's label.
func (n *Node) Claim(name string) (holder string, taken bool) {
	s := n.Stack
	holds := func(other *Node) bool { return slices.Contains(other.claims, name) }
	if slices.ContainsFunc(s.nodes, holds) {
		s.readTree()
	}
	if i := slices.IndexFunc(s.nodes, holds); i >= 0 {
		return s.nodes[i].Declared.Label, true
	}
	n.claims = append(n.claims, name)
	return "", false
}

// DependOn makes the construct, and those inside it, wait for one of ours or for any resource or module.
func (n *Node) DependOn(dependency cdktf.ITerraformDependable) error {
	return n.dependsOn.add(n.Stack, dependency)
}

// WaitFor is DependOn for what the construct itself declares.
func (n *Node) WaitFor(dependency cdktf.ITerraformDependable) error {
	return n.waitsFor.add(n.Stack, dependency)
}

func (d *dependencies) add(stack *Stack, dependency cdktf.ITerraformDependable) error {
	if IsNil(dependency) {
		return errors.New("holds nil")
	}
	if construct, isConstruct := dependency.(constructs.Construct); isConstruct {
		other := StackOf(construct)
		ours := other.nodeAt[construct.Node()]
		switch {
		case other != stack && ours != nil:
			return inOtherStack(ours.Declared.Label, other)
		case other != stack:
			return inOtherStack(*construct.Node().Id(), other)
		case ours != nil:
			d.nodes = append(d.nodes, ours)
			return nil
		}
	}
	d.tokens = append(d.tokens, *dependency.Fqn())
	return nil
}

func inOtherStack(name string, stack *Stack) error {
	return fmt.Errorf("%s is in the stack %s; order stacks with AddDependency", name, stack.Name)
}

// IsNil also knows a nil pointer in an interface.
func IsNil(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// SetOrigin says where a project file declares a construct, and so those inside it.
func SetOrigin(construct constructs.Construct, origin problem.Position) {
	stack := StackOf(construct)
	outer := stack.nodeAt[construct.Node()]
	for _, n := range stack.nodes {
		if outer.holds(n) {
			n.Declared.Origin = origin
		}
	}
}
