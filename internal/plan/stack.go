// Package plan checks and orders what the constructs of one stack declare, and makes one Terraform document of it.
// It knows nothing of cdktf, reads no file, and changes nothing that it is given.
package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Stack is all that fluxstack's constructs have put in one Terraform stack.
type Stack struct {
	Name  string
	Units []*Unit
	// InState holds the references of providers that state uses, each with what to say if no unit declares it.
	InState map[string]problem.Problem
	// Project lists the stacks of the same App, this one too.
	Project []*Stack
	// Resolve returns the Terraform template that a cdktf token stands for.
	Resolve func(token string) string
	// Joined is the user's own Terraform, with the local values that lead from it to gates. It may be nil.
	Joined *tffolder.Module
	linked []*Stack
}

// Cluster is a cluster in a stack.
type Cluster struct {
	apply.Cluster
	// Lent lists those of Keep that the user's own resources use.
	Lent map[string]bool
	// Defaults lists the providers to declare with no alias too, for the user's resources that choose none.
	Defaults []string
	Unit     *Unit
}

// Policy returns an object's body as it should be, or what is wrong with it. It leaves its argument as it is.
// No body means no change.
type Policy func(kube.Object) (kube.Map, error)

// Unit is what one construct declares.
type Unit struct {
	Stack *Stack
	// Label names the construct in messages.
	Label string
	// Origin is where a project file declares the construct.
	Origin problem.Position
	// Caller is the line of Go that added the construct. It differs between machines, so only errors may hold it.
	Caller problem.Position
	// Name is unique in the stack. It names the unit's gate: the local value through which others depend on it.
	Name      string
	Cluster   *Cluster
	Terraform *tfdoc.Document
	Objects   []apply.Object
	Release   *apply.Release
	// Folder is nil but for the unit that stands for the user's own Terraform.
	Folder *tffolder.Folder
	// Overrides holds raw Terraform JSON by resource type or address.
	Overrides map[string]map[string]any
	// TakesOver lists the addresses of hand-written resources whose objects the unit now manages.
	TakesOver []string

	// WaitsFor lists the units that come first, and External the tokens of other things that do.
	WaitsFor []*Unit
	External []string
	// Members lists the constructs inside this one, which its gate waits for too.
	Members []*Unit
	// Wanted says that something of the user's refers to the unit's gate.
	Wanted bool
	// Policies see each of the unit's objects, in this order.
	Policies []Policy
}

func (u *Unit) problem(field, message string) problem.Problem {
	return problem.Problem{Position: u.Origin, Construct: u.Label, Field: field, Message: message}
}

// place is where to send the user for something that the unit declared with no file behind it.
func (u *Unit) place() problem.Position {
	if u.Origin.File != "" {
		return u.Origin
	}
	return problem.Position{File: u.Label}
}

// locate sends the user to the line of Go that added the unit, for a problem with no file behind it.
func (u *Unit) locate(p problem.Problem) problem.Problem {
	if u.Origin.File == "" && p.Position == u.place() {
		p.Position, p.Construct = u.Caller, u.Label
	}
	return p
}

// reaches reports whether the unit is another, or waits for it.
func (u *Unit) reaches(other *Unit, seen map[*Unit]bool) bool {
	if u == other {
		return true
	}
	if seen[u] {
		return false
	}
	seen[u] = true
	for _, next := range u.WaitsFor {
		if slices.Contains(next.Members, other) || next.reaches(other, seen) {
			return true
		}
	}
	return false
}

// installs reports whether the unit has a release, and a helm_release for it.
func (u *Unit) installs() bool {
	return u.Release != nil && slices.Contains(u.Terraform.Resources, u.Release.Resource) && u.Release.Block() != nil
}
