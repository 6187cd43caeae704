package plan

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// Step is a resource or, with none, the point at which all of a unit is done. Each grouped object is a
// step of its own, and shares its resource with the others of its group.
type Step struct {
	Resource *tf.Resource
	// Objects are those that the resource applies.
	Objects []*engine.Object
	// Awaits is the object that the resource only waits for.
	Awaits   *engine.Object
	Units    []*Unit
	WaitsFor []*Step

	cluster *Cluster
	index   int
	// outside lists the addresses of the user's own resources that the step waits for, by token or by DependsOn.
	outside []string
	// junction stands for those of WaitsFor that many other steps share. It may be nil.
	junction *junction
	// guards is nil but for a release that its engine guards.
	guards *engine.Guards
	// grouped says that the step is one object, which its engine left to be grouped.
	grouped bool
}

// last is the resource to wait for, to come after the step.
func (s *Step) last() *tf.Resource {
	if s.guards != nil {
		return s.guards.After
	}
	return s.Resource
}

func (s *Step) lastAddress() string {
	if s.Resource == nil {
		return s.Address()
	}
	return s.last().Address()
}

func isGrouped(s *Step) bool { return s.grouped }

// Address is how Terraform knows the step.
func (s *Step) Address() string {
	if s.Resource == nil {
		return "local." + s.Units[0].Name
	}
	return s.Resource.Address()
}

// Position is where the user declared the step, if anywhere.
func (s *Step) Position() problem.Position {
	switch {
	case len(s.Objects) == 1:
		return s.Objects[0].Position
	case s.Awaits != nil:
		return s.Awaits.Position
	case len(s.Units) > 0:
		return s.Units[0].place()
	}
	return problem.Position{}
}

func (s *Step) String() string {
	switch {
	case len(s.Objects) == 1:
		return s.Objects[0].String()
	case s.Awaits != nil:
		return "readiness of " + s.Awaits.String()
	case s.Resource == nil:
		return s.Units[0].Label
	}
	if release := s.Resource.Release(); release != nil && len(s.Units) > 0 {
		return fmt.Sprintf("Helm release %s/%s", release.Namespace, release.Name)
	}
	return s.Address()
}
