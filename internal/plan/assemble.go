package plan

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Assembly is a stack, checked and in order.
type Assembly struct {
	Document *tfdoc.Document
	// Steps come in an order in which Terraform could apply them.
	Steps []*Step

	unordered map[*tf.Resource]*Unit
}

type edge struct {
	from, to *Step
	required bool
}

type assembler struct {
	stack    *Stack
	document *tfdoc.Document
	steps    []*Step
	// stepOf knows a construct's resource both as declared and as copied.
	stepOf   map[*tf.Resource]*Step
	edges    []edge
	clusters []*clusterPlan
	// unordered holds the resources that engines add once the order is settled, with their cluster's unit.
	unordered map[*tf.Resource]*Unit
	// detours holds the user's blocks through which one step waits for another.
	detours  map[[2]*Step][]*tffolder.Block
	problems problem.List
}

// Assemble checks what only the whole stack can show, and orders it.
func (s *Stack) Assemble() (*Assembly, error) {
	a := &assembler{stack: s, document: tfdoc.New(), stepOf: map[*tf.Resource]*Step{}, unordered: map[*tf.Resource]*Unit{}}
	for _, u := range s.Units {
		a.absorb(u)
	}
	if !a.wellFormed() {
		return nil, a.problems
	}
	for _, c := range a.clusters {
		a.planCluster(c)
	}
	// A repeated object or release has had a plainer message.
	if a.problems == nil {
		a.checkClashes()
	}
	if a.problems != nil {
		return nil, a.problems
	}
	steps := a.order()
	if a.problems != nil {
		return nil, a.problems
	}
	a.group(steps)
	a.findJunctions()
	a.writeDependencies()
	a.override()
	for _, c := range a.clusters {
		a.finish(c)
	}
	// An engine that lacks its provider has had a plainer message.
	if a.problems != nil {
		return nil, a.problems
	}
	a.declareProviders()
	a.checkProvidersInState()
	a.document.AddSecretsCheck()
	if a.problems != nil {
		return nil, a.problems
	}
	return &Assembly{Document: a.document, Steps: steps, unordered: a.unordered}, nil
}

// absorb adds a unit's Terraform to the stack's, and the unit to its cluster.
func (a *assembler) absorb(u *Unit) {
	a.checkShared(u)
	a.document.Absorb(u.Terraform)
	for _, r := range u.Terraform.Resources {
		a.stepOf[r] = a.addResource(copyOf(r), u.Cluster)
		a.stepOf[r].Units = []*Unit{u}
	}
	if u.Cluster != nil {
		c := a.planOf(u.Cluster)
		c.units = append(c.units, u)
	}
}

func (a *assembler) planOf(cluster *Cluster) *clusterPlan {
	for _, c := range a.clusters {
		if c.Cluster == cluster {
			return c
		}
	}
	c := &clusterPlan{Cluster: cluster, used: map[string]string{}}
	a.clusters = append(a.clusters, c)
	return c
}

// copyOf returns a resource whose own fields, and its block's, can be set without a change to what was declared.
func copyOf(r *tf.Resource) *tf.Resource {
	declared := reflect.ValueOf(r.Block).Elem()
	block := reflect.New(declared.Type())
	block.Elem().Set(declared)
	copied := *r
	copied.Block = block.Interface().(tf.Block)
	return &copied
}

func (a *assembler) addStep(r *tf.Resource, cluster *Cluster) *Step {
	step := &Step{Resource: r, cluster: cluster, index: len(a.steps)}
	a.steps = append(a.steps, step)
	if r != nil {
		a.stepOf[r] = step
	}
	return step
}

func (a *assembler) addResource(r *tf.Resource, cluster *Cluster) *Step {
	a.document.Resources = append(a.document.Resources, r)
	return a.addStep(r, cluster)
}

func (a *assembler) link(from, to *tf.Resource, required bool) {
	a.edges = append(a.edges, edge{a.stepOf[from], a.stepOf[to], required})
}

func (a *assembler) refuse(u *Unit, field, format string, args ...any) {
	a.problems = append(a.problems, u.problem(field, fmt.Sprintf(format, args...)))
}

func (a *assembler) reportCycle(steps []*Step) {
	var names []string
	for i, step := range steps {
		names = append(names, fmt.Sprintf("%s (%s)", step, step.Position()))
		names = append(names, a.blocksBetween(step, steps[(i+1)%len(steps)])...)
	}
	a.problems.At(steps[0].Position(), "dependency cycle: %s waits for %s", strings.Join(names, " waits for "), steps[0])
}
