package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func (e *Engine) file(order *engine.Order) *wire.File {
	file := &wire.File{
		Stack: e.Stack, Cluster: e.Name, Bundles: bundlePattern(e.Stack), Neighbours: e.Foreign.Stacks,
		Groups: map[string][]*wire.Object{}, Servers: map[string][]string{}, Releases: map[string]*wire.Release{},
	}
	isOnHelm := func(o *engine.Object) bool { return o.Engine == apply.Helm }
	if e.Keep[apply.KeepBundles] || slices.ContainsFunc(e.Objects, isOnHelm) {
		file.BundleNamespace = e.RecordNamespace
	}
	for _, g := range order.Groups {
		file.Groups[g.Resource.Name] = e.fill(g)
		file.Servers[g.Resource.Name] = g.Servers
		file.AllServers = append(file.AllServers, g.Servers...)
	}
	file.Encrypted = e.encrypted
	for _, g := range e.guarded {
		file.Releases[g.name()] = g.described
	}
	for _, release := range e.Releases {
		file.AllServers = append(file.AllServers, release.Resource.Address())
		file.OtherEngines = append(file.OtherEngines, wire.FullKey(engine.ReleaseID(&release.Release)))
	}
	for _, o := range e.Objects {
		if o.Engine != apply.Native {
			file.OtherEngines = append(file.OtherEngines, wire.FullKey(o.ID))
		}
		if o.IsGeneratedKey() {
			file.DeployKeys = append(file.DeployKeys, wire.Key(o.ID))
		}
		if o.IsGeneratedKey() || order.Placed[o].Unadoptable {
			file.Unadoptable = append(file.Unadoptable, wire.FullKey(o.ID))
		}
	}
	for _, id := range e.Foreign.All {
		file.OtherStacks = append(file.OtherStacks, wire.FullKey(id))
	}
	slices.Sort(file.OtherEngines)
	slices.Sort(file.OtherStacks)
	slices.Sort(file.Unadoptable)
	return file
}

// fill gives a group's resource its arguments, and returns its objects.
func (e *Engine) fill(g *engine.Group) (objects []*wire.Object) {
	inputs := e.inputs()
	for i, d := range iter.Map(g.Members, func(m **engine.Member) described { return withEdges(*m) }) {
		objects = append(objects, d.Object)
		if d.Values != nil {
			inputs.Values[d.Key] = d.Values
		}
		if d.HoldsValues {
			secret := g.Members[i].Object
			inputs.Secrets[d.Key] = e.Out.AddSecretValues(secret.Label(e.Name), e.supply(secret, d.Object), true).Value()
		}
	}
	for _, r := range g.Earlier {
		inputs.After = append(inputs.After, r.Settled())
	}
	for _, token := range g.Tokens {
		inputs.After = append(inputs.After, expr.Value("can(%s)", expr.Quote(token)))
	}
	block := g.Resource.Block.(*Objects)
	block.Name, block.Inputs = g.Resource.Name, inputs
	block.DependsOn = slices.Concat(g.DependsOn, g.Tokens)
	if slices.ContainsFunc(objects, func(o *wire.Object) bool { return o.Supplied != nil }) {
		block.Lifecycle = requireValues()
	}
	slices.SortFunc(objects, func(a, b *wire.Object) int { return strings.Compare(a.Key, b.Key) })
	return objects
}

// withEdges tells the provider the order among a cluster's objects. The cleanup needs it across groups too.
func withEdges(m *engine.Member) described {
	d := describe(m.Object)
	d.After, d.Gates = slices.Clone(m.AfterGates), m.Gates
	for _, first := range m.After {
		d.After = append(d.After, wire.Key(first.ID))
	}
	for _, first := range m.Needed {
		if m.Prompt != "" && first.HoldsValues() {
			d.Follows = append(d.Follows, wire.Key(first.ID))
		}
	}
	for _, config := range m.Reads {
		d.Reads = append(d.Reads, wire.Key(config.ID))
	}
	d.Watched = m.Watched
	slices.Sort(d.After)
	slices.Sort(d.Follows)
	return d
}

// bundlePattern matches the names of a stack's releases of engine helm. A long name ends in a hash instead of a phase.
func bundlePattern(stack string) string {
	prefix := regexp.QuoteMeta(strings.Trim(kube.Slug(stack, '-'), "-"))
	return "^" + prefix + "-(.*-(" + strings.Join(apply.Phases(), "|") + `)(-\d+of\d+)?|.{20,}-[0-9a-f]{8})$`
}
