package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
	"github.com/fluxstack/fluxstack/internal/plan/order"
)

// clusterPlan is a cluster while its stack is assembled.
type clusterPlan struct {
	*Cluster
	units   []*Unit
	members []member
	foreign engine.Foreign
	engines []namedEngine
	out     *engine.Output
	placed  map[*engine.Object]engine.Placed
	groups  []*group
	// used holds the reference to each provider that the stack uses for the cluster.
	used map[string]string
}

// planCluster analyses a cluster's objects, has the engines place them, and adds their steps and edges.
func (a *assembler) planCluster(c *clusterPlan) {
	releases := a.releasesOf(c.units)
	members, defined := a.identify(c.units)
	for _, m := range members {
		a.police(m.unit, &m.Object.Object)
	}
	a.checkCustomResources(members)
	if c.Engine == apply.Native {
		members = append(members, a.earlyNamespaces(c.Cluster, releases, members)...)
	}
	c.members, c.foreign = members, a.elsewhere(c.Cluster, members)
	objects, edges := a.infer(members)
	if !a.acyclic(objects, edges) {
		return
	}
	analysed := &engine.Cluster{
		Cluster: c.Cluster.Cluster, Stack: a.stack.Name, Lent: c.Lent, Objects: objects, Foreign: c.foreign,
		SensitiveVariables: a.sensitiveVariables(),
		Defined:            func(kind kube.GroupKind) bool { return defined[kind] != "" || serving(releases, kind) != nil },
	}
	for _, u := range releases {
		release := &engine.Release{Release: *u.Release, Position: u.place()}
		release.Resource = a.stepOf[u.Release.Resource].Resource
		analysed.Releases = append(analysed.Releases, release)
	}
	if a.place(c, analysed) {
		a.addObjects(c)
		a.linkObjects(c, edges)
		a.linkReleases(c, releases)
	}
}

// infer finds the edges between objects, and with them completes the objects.
func (a *assembler) infer(members []member) ([]*engine.Object, []order.Edge) {
	objects, manifests := make([]*engine.Object, len(members)), make([]*kube.Object, len(members))
	hooks := make([]*apply.Hook, len(members))
	for i, m := range members {
		objects[i], manifests[i], hooks[i] = m.Object, &m.Object.Object.Object, m.Hook
	}
	found, err := order.Infer(manifests, hooks...)
	a.problems.Add("", err)
	for i, o := range objects {
		o.Awaited, o.Autoscaled, o.Tier = found.Awaited[i], found.Autoscaled[i], found.Tiers[i]
	}
	a.watchConfig(objects, found.Reads)
	return objects, found.Edges
}

// place gives each engine its share of a cluster, and reports whether every object now has a resource.
func (a *assembler) place(c *clusterPlan, analysed *engine.Cluster) bool {
	c.out, c.placed = engine.NewOutput(), make(map[*engine.Object]engine.Placed, len(c.members))
	c.engines = enginesFor(analysed, c.out)
	shares := map[apply.Engine][]*engine.Object{}
	for _, o := range analysed.Objects {
		if o.Resource != nil {
			c.placed[o] = engine.Placed{Resource: a.stepOf[o.Resource].Resource}
		} else {
			shares[o.Engine] = append(shares[o.Engine], o)
		}
	}
	for _, e := range c.engines {
		maps.Copy(c.placed, e.Place(shares[e.name]))
		delete(shares, e.name)
		if e.name == c.Engine {
			a.guard(e, analysed.Releases)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		c.out.Refuse(shares[name][0], "there is no engine %q", name)
	}
	for _, r := range a.drain(c) {
		a.addResource(r, c.Cluster)
	}
	return len(shares) == 0
}

func (a *assembler) guard(e engine.Engine, releases []*engine.Release) {
	for _, release := range releases {
		step := a.stepOf[release.Resource]
		step.guards = e.Guard(release)
		if step.guards != nil {
			step.Resource.Block = step.guards.Block
			a.document.Resources = append(a.document.Resources, step.guards.Before, step.guards.After)
		}
	}
}

// drain takes the problems that a cluster's engines have found since the last time, and returns their new resources.
func (a *assembler) drain(c *clusterPlan) []*tf.Resource {
	for _, p := range c.out.Problems {
		if p.File == "" {
			p = c.Unit.problem(p.Field, p.Message)
		}
		a.problems = append(a.problems, p)
	}
	resources := c.out.Resources
	c.out.Problems, c.out.Resources = nil, nil
	return resources
}

// addObjects tells each step its objects and units.
func (a *assembler) addObjects(c *clusterPlan) {
	for _, m := range c.members {
		placed := c.placed[m.Object]
		if placed.Grouped {
			a.addStep(placed.Resource, c.Cluster).grouped = true
		}
		step := a.stepOf[placed.Resource]
		step.Objects = append(step.Objects, m.Object)
		if !slices.Contains(step.Units, m.unit) && !m.Implicit {
			step.Units = append(step.Units, m.unit)
		}
		if placed.Waiter != nil {
			waiter := a.stepOf[placed.Waiter]
			waiter.Units, waiter.Awaits = step.Units, m.Object
		}
	}
}

func (a *assembler) linkObjects(c *clusterPlan, edges []order.Edge) {
	for _, e := range edges {
		object, first := c.members[e.From], c.members[e.To]
		from, to := c.placed[object.Object], c.placed[first.Object]
		if e.Strength == order.Declared && from.Resource == to.Resource {
			a.problems = append(a.problems, object.Problem(
				"depends on %s, which Helm applies at the same time; use engine: kubectl or native, or another set", first.ID))
		}
		inOnePhase := from.Phase != "" && from.Phase == to.Phase
		a.link(from.Resource, to.Ready(), e.Strength == order.Declared || e.Strength == order.Required && !inOnePhase)
	}
	for r, first := range c.out.Needs {
		r.After = append(r.After, c.placed[first].Resource)
	}
}

// finish tells a cluster's engines the order, and takes all that they have written.
func (a *assembler) finish(c *clusterPlan) {
	settled := &engine.Order{Placed: c.placed, First: slices.Clone(c.Unit.External), Groups: describeGroups(c.groups)}
	for _, first := range c.Unit.WaitsFor {
		settled.First = append(settled.First, "local."+first.Name)
	}
	seen := map[*tf.Resource]bool{}
	for _, step := range a.steps {
		if step.cluster != c.Cluster || step.Resource == nil || seen[step.Resource] {
			continue
		}
		seen[step.Resource] = true
		settled.Resources = append(settled.Resources, step.Resource)
		if step.Objects != nil || step.Awaits != nil || step.Resource.Release() != nil {
			settled.Last = append(settled.Last, step.lastAddress())
		}
	}
	slices.Sort(settled.Last)
	for _, e := range c.engines {
		e.Finish(settled)
	}
	for _, r := range a.drain(c) {
		a.document.Resources = append(a.document.Resources, r)
		a.unordered[r] = c.Unit
	}
	a.document.Absorb(c.out.Document)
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
