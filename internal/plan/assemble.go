package plan

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
	"github.com/fluxstack/fluxstack/internal/plan/order"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Step is a resource or, with none, the point at which all of a unit is done. Each object of engine native is a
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
	// guards is nil but for a release of engine native.
	guards *guards
}

// last is the resource to wait for, to come after the step.
func (s *Step) last() *tf.Resource {
	if s.guards != nil {
		return s.guards.after
	}
	return s.Resource
}

func (s *Step) lastAddress() string {
	if s.Resource == nil {
		return s.Address()
	}
	return s.last().Address()
}

func (s *Step) isNative() bool { return len(s.Objects) == 1 && s.Objects[0].Engine == apply.Native }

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

// Assembly is a stack, checked and in order.
type Assembly struct {
	Document *tfdoc.Document
	// Steps come in an order in which Terraform could apply them.
	Steps []*Step
}

type edge struct {
	from, to *Step
	required bool
}

type assembler struct {
	stack    *Stack
	document *tfdoc.Document
	steps    []*Step
	stepOf   map[*tf.Resource]*Step
	edges    []edge
	problems problem.List
	// members holds each cluster's objects, and foreign those that other stacks declare in it.
	members map[*Cluster][]member
	foreign map[*Cluster]foreignObjects
}

// Assemble checks what only the whole stack can show, and orders it.
func (s *Stack) Assemble() (*Assembly, error) {
	a := &assembler{
		stack: s, document: tfdoc.New(), stepOf: map[*tf.Resource]*Step{},
		members: map[*Cluster][]member{}, foreign: map[*Cluster]foreignObjects{},
	}
	var clusters []*Cluster
	unitsOf := map[*Cluster][]*Unit{}
	for _, u := range s.Units {
		a.absorb(u)
		if u.Cluster != nil {
			if unitsOf[u.Cluster] == nil {
				clusters = append(clusters, u.Cluster)
			}
			unitsOf[u.Cluster] = append(unitsOf[u.Cluster], u)
		}
	}
	for _, cluster := range clusters {
		a.assembleCluster(cluster, unitsOf[cluster])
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
	groups := a.group(steps)
	a.findJunctions()
	a.writeDependencies()
	a.declareProviders(clusters, groups)
	a.checkProvidersInState()
	a.override()
	a.finishGuards()
	a.document.AddSecretsCheck()
	if a.problems != nil {
		return nil, a.problems
	}
	return &Assembly{Document: a.document, Steps: steps}, nil
}

func (a *assembler) absorb(u *Unit) {
	for name, variable := range u.Terraform.Variables {
		if earlier, declared := a.document.Variables[name]; declared && earlier.Type != variable.Type {
			a.problems = append(a.problems, u.problem("", fmt.Sprintf("uses the variable %s as a %s, and another construct as a %s", name, variable.Type, earlier.Type)))
		}
	}
	for _, provider := range u.Terraform.Providers {
		if slices.ContainsFunc(a.document.Providers, func(p tf.Provider) bool {
			return p.Reference() == provider.Reference() && !reflect.DeepEqual(p.Config, provider.Config)
		}) {
			a.problems = append(a.problems, u.problem("", "configures the provider "+provider.Reference()+" differently from another construct; give both the same token"))
		}
	}
	a.document.Absorb(u.Terraform)
	for _, r := range u.Terraform.Resources {
		a.stepOf[r] = a.addResource(copyOf(r), u.Cluster)
		a.stepOf[r].Units = []*Unit{u}
	}
	if u.Release != nil && u.Cluster.Engine == apply.Native {
		a.guardRelease(u, a.stepOf[u.Release.Resource])
	}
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

func (a *assembler) assembleCluster(cluster *Cluster, units []*Unit) {
	releases := a.releasesOf(units)
	members, defined := a.identify(units)
	for _, m := range members {
		a.police(m.unit, &m.Object.Object)
	}
	if cluster.Engine == apply.Native {
		members = append(members, a.earlyNamespaces(cluster, releases, members)...)
	}
	a.members[cluster], a.foreign[cluster] = members, a.elsewhere(cluster, members)
	objects, manifests := make([]*engine.Object, len(members)), make([]*kube.Object, len(members))
	for i, m := range members {
		objects[i], manifests[i] = m.Object, &m.Object.Object.Object
	}
	found, err := order.Infer(manifests)
	a.problems.Add("", err)
	if !a.acyclic(objects, found.Edges) {
		return
	}
	placed, err := engine.Place(engine.Target{
		Stack: a.stack.Name, Cluster: cluster.Name, RecordNamespace: cluster.RecordNamespace, GuardBundles: cluster.Keep[apply.KeepBundles],
		SensitiveVariables: a.sensitiveVariables(), Elsewhere: a.foreign[cluster].linked,
		Defined: func(kind kube.GroupKind) bool { return defined[kind] != "" || serving(releases, kind) != nil },
	}, objects, found)
	a.problems.Add("", err)
	a.document.Absorb(placed)
	for _, r := range placed.Resources {
		a.addResource(r, cluster)
	}
	for _, m := range members {
		if m.Engine == apply.Native {
			a.addStep(m.Resource, cluster)
		}
		step := a.stepOf[m.Resource]
		step.Objects = append(step.Objects, m.Object)
		if !slices.Contains(step.Units, m.unit) && !m.Implicit {
			step.Units = append(step.Units, m.unit)
		}
		if m.Waiter != nil {
			waiter := a.stepOf[m.Waiter]
			waiter.Units, waiter.Awaits = step.Units, m.Object
		}
	}
	for _, e := range found.Edges {
		from, to := objects[e.From], objects[e.To]
		a.link(from.Resource, to.Ready(), e.Strength == order.Declared || e.Strength == order.Required && !engine.InOnePhase(from, to))
	}
	a.linkReleases(cluster, releases, members)
}

// sensitiveVariables looks at the whole stack, since one construct's plain variable may be another's secret.
func (a *assembler) sensitiveVariables() *regexp.Regexp {
	var names []string
	for name, variable := range a.document.Variables {
		if variable.Sensitive {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	if names == nil {
		return nil
	}
	return regexp.MustCompile(`\bvar\.(` + strings.Join(names, "|") + `)([^\w-]|$)`)
}

// acyclic looks for cycles among objects, which Helm bundles might hide.
func (a *assembler) acyclic(objects []*engine.Object, edges []order.Edge) bool {
	g := graph.New(len(objects))
	for _, e := range edges {
		if e.Strength != order.Preferred {
			g.Add(e.From, e.To, true)
		}
	}
	_, cycles := g.Solve()
	for _, cycle := range cycles {
		steps := make([]*Step, len(cycle))
		for i, node := range cycle {
			steps[i] = &Step{Objects: objects[node : node+1]}
		}
		a.reportCycle(steps)
	}
	return cycles == nil
}

func (a *assembler) reportCycle(steps []*Step) {
	var names []string
	for _, step := range steps {
		names = append(names, fmt.Sprintf("%s (%s)", step, step.Position()))
	}
	a.problems.At(steps[0].Position(), "dependency cycle: %s waits for %s", strings.Join(names, " waits for "), steps[0])
}
