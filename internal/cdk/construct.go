// Package cdk is the only place that calls jsii. It hangs fluxstack's constructs in cdktf's tree, and
// joins their Terraform to cdktf's when a stack is synthesized.
package cdk

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// Construct is what each of fluxstack's constructs is: a node in the tree that others can depend on.
type Construct interface {
	constructs.Construct
	cdktf.ITerraformDependable
	self() *node
}

type node struct {
	construct constructs.Construct
	stack     *stackState
	unit      *plan.Unit
	tokens    map[string]string
}

func (n *node) self() *node { return n }

// Node returns the construct's place in the tree.
func (n *node) Node() constructs.Node { return n.construct.Node() }

// ToString returns the construct's path.
func (n *node) ToString() *string { return n.construct.ToString() }

// Fqn returns a token for a value that is ready once all of the construct is.
func (n *node) Fqn() *string {
	if !n.unit.Wanted {
		n.unit.Wanted = true
		Changed(n)
	}
	return new(Token(n, "local."+n.unit.Name))
}

// Token returns a cdktf token for an expression in the construct's stack.
func Token(c Construct, expression string) string {
	n := c.self()
	if n.tokens[expression] == "" {
		// Only an element's own token knows its stack, which a reference from another stack needs.
		head, rest, _ := strings.Cut(expression, ".")
		element := cdktf.NewTerraformElement(n.construct, new("@"+expression), &head)
		element.OverrideLogicalId(&rest)
		n.tokens[expression] = *element.Fqn()
	}
	return n.tokens[expression]
}

// UnitOf returns what a construct has declared.
func UnitOf(c Construct) *plan.Unit { return c.self().unit }

// Spec is what all constructs' configs have in common.
type Spec struct {
	// Kind names the construct's package in messages.
	Kind string
	// Config points to the constructor's config, which Build replaces with a checked copy.
	Config any
	// Cluster is nil for a construct that needs none, and a nil pointer when the user left it out.
	Cluster   Construct
	DependsOn []cdktf.ITerraformDependable
	Overrides map[string]map[string]any
}

// Builder fills in one construct.
type Builder struct {
	*plan.Unit
	Construct Construct
	// Scope is where the construct's children go.
	Scope constructs.Construct
	// TreePath is the construct's path below its stack.
	TreePath string
	Problems problem.List
}

// Build adds a construct to the tree. If fill finds problems, or anything panics, the tree is left as it was.
func Build(scope constructs.Construct, id string, spec Spec, fill func(*Builder)) (Construct, error) {
	b := &Builder{Unit: &plan.Unit{Document: tf.NewDocument(), Label: fmt.Sprintf("%s %q", spec.Kind, id)}}
	var undo func()
	b.Problems.Add("", Guard(func() error {
		if isNil(scope) {
			return errors.New("the scope is nil; pass a stack, or a construct in one")
		}
		if id == "" {
			return errors.New("the id is empty")
		}
		parent := placeOf(scope)
		state := parent.stack
		if parent.path != "" {
			// Each use of a wrapping construct gives its children the same ids.
			b.Label = fmt.Sprintf("%s %q", spec.Kind, parent.path+"/"+id)
		}
		b.Scope = constructs.NewConstruct(scope, &id)
		count := len(state.model.Units)
		undo = func() {
			state.model.Units = state.model.Units[:count]
			scope.Node().TryRemoveChild(&id)
		}
		// The constructs library spells a slash in an id as two dashes.
		b.TreePath = strings.TrimPrefix(parent.path+"/"+strings.ReplaceAll(id, "/", "--"), "/")
		places[b.Scope] = place{state, b.TreePath}
		b.Stack, b.Name = state.model, "fluxstack_"+kube.Slug(b.TreePath, '_')+"_"+expr.Digest(b.TreePath, 6)
		b.Construct = &node{construct: b.Scope, stack: state, unit: b.Unit, tokens: map[string]string{}}
		state.model.Units, state.assembled = append(state.model.Units, b.Unit), nil
		b.settle(spec.Config)
		b.connect(spec)
		if cluster := b.Cluster; cluster != nil {
			// The cluster outlives a construct that fails, and must not keep providers for it.
			kept, removeUnits := maps.Clone(cluster.Keep), undo
			undo = func() {
				cluster.Keep = kept
				removeUnits()
			}
		}
		fill(b)
		return nil
	}))
	if b.Problems == nil {
		return b.Construct, nil
	}
	if undo != nil {
		b.Problems.Add("", Guard(func() error { undo(); return nil }))
	}
	for i := range b.Problems {
		b.Problems[i].Construct = b.Label
	}
	return nil, b.Problems
}

// place is a scope's stack, and its path below that.
type place struct {
	stack *stackState
	path  string
}

// places spares four round trips to Node for each construct in a scope that was seen before.
var places = map[constructs.Construct]place{}

func placeOf(scope constructs.Construct) place {
	isKey := reflect.TypeOf(scope).Kind() == reflect.Pointer
	if isKey && places[scope].stack != nil {
		return places[scope]
	}
	state := stateOf(cdktf.TerraformStack_Of(scope))
	found := place{state, strings.TrimPrefix(strings.TrimPrefix(*scope.Node().Path(), state.path), "/")}
	if isKey {
		places[scope] = found
	}
	return found
}

func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

func (b *Builder) connect(spec Spec) {
	if spec.Cluster != nil {
		// With a stand-in, the rest of the config can still be checked.
		b.Cluster = &plan.Cluster{}
		switch {
		case isNil(spec.Cluster):
			b.Problems.Field("cluster", "is required")
		case UnitOf(spec.Cluster).Stack != b.Stack:
			b.Problems.Field("cluster", "belongs to the stack %s; make one in this stack", UnitOf(spec.Cluster).Stack.Name)
		default:
			b.Cluster = UnitOf(spec.Cluster).Cluster
		}
	}
	for _, dependency := range spec.DependsOn {
		b.Problems.Add("dependsOn", DependOn(b.Construct, dependency))
	}
	for key, override := range spec.Overrides {
		if b.Overrides == nil {
			b.Overrides = map[string]map[string]any{}
		}
		b.Overrides[key] = b.Map("overrides."+key, override)
	}
}

// DependOn makes a construct wait for one of ours, or for any resource or module.
func DependOn(c Construct, dependency cdktf.ITerraformDependable) error {
	unit := UnitOf(c)
	Changed(c)
	ours, isOurs := dependency.(Construct)
	switch {
	case isNil(dependency):
		return errors.New("holds nil")
	case !isOurs:
		if element, isElement := dependency.(cdktf.TerraformElement); isElement {
			if other := c.self().stack.otherStackOf(element); other != "" {
				return fmt.Errorf("%s is in the stack %s; order stacks with AddDependency", *element.Node().Id(), other)
			}
		}
		if token := *dependency.Fqn(); !slices.Contains(unit.External, token) {
			unit.External = append(unit.External, token)
		}
	case UnitOf(ours).Stack != unit.Stack:
		return fmt.Errorf("%s is in the stack %s; order stacks with AddDependency", UnitOf(ours).Label, UnitOf(ours).Stack.Name)
	default:
		unit.WaitsFor = append(unit.WaitsFor, UnitOf(ours))
	}
	return nil
}

// Changed says that a construct's unit was changed after it was built.
func Changed(c Construct) { c.self().stack.assembled = nil }

// Misused reports at synthesis the faults of a method that cannot return them.
func Misused(c Construct, problems problem.List) {
	for _, p := range problems {
		p.Construct = UnitOf(c).Label
		c.self().stack.misuse = append(c.self().stack.misuse, p)
	}
}

// SetOrigin says where a project file declares a construct that was just built, and so its children.
func SetOrigin(c Construct, origin problem.Position) {
	units := UnitOf(c).Stack.Units
	for _, u := range slices.Backward(units) {
		if u.Origin = origin; u == UnitOf(c) {
			return
		}
	}
}
