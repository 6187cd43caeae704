package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/parallel"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// declareNative writes a cluster's file for our provider, and returns the provider's reference if the stack needs it.
// A cluster of engine native always does, so that Terraform can delete its last objects.
func (a *assembler) declareNative(cluster *Cluster, all []*group) string {
	groups := slices.DeleteFunc(slices.Clone(all), func(g *group) bool { return g.cluster != cluster })
	if len(groups) == 0 && cluster.Engine != apply.Native && !cluster.Keep[tf.Native] {
		return ""
	}
	provider, described := cluster.Providers[tf.Native]
	if !described {
		a.problems = append(a.problems, cluster.Unit.problem("", "engine native cannot use your own providers; describe the connection too"))
		return tf.Native
	}
	file := a.nativeFile(cluster, groups)
	content, _ := json.Marshal(file) // strings, and JSON that we wrote
	provider.Config = tf.NativeProvider{
		KubeconfigVariable: provider.Config.(tf.NativeProvider).KubeconfigVariable,
		Connection:         cluster.Connection, Applying: expr.Value("terraform.applying"),
		File: a.document.AddFile(cluster.Name+tfdoc.ObjectsSuffix, tfdoc.File{Content: content}), Digest: wire.Digest(content),
	}
	reference := a.document.Declare(provider)
	if !file.IsEmpty() || cluster.Engine == apply.Native && file.DeployKeys != nil {
		a.addInventory(cluster, reference)
	}
	if !file.IsEmpty() {
		a.addCleanup(cluster, groups, reference)
	}
	return reference
}

func inventoryOf(cluster *Cluster) *tf.Resource {
	return &tf.Resource{Name: cluster.Name, Block: &tf.Inventory{}}
}

// addInventory waits for nothing but the cluster, so that it is in state before any object is applied.
func (a *assembler) addInventory(cluster *Cluster, provider string) {
	inventory := inventoryOf(cluster)
	meta := inventory.Block.Common()
	meta.Provider, meta.DependsOn = provider, slices.Clone(cluster.Unit.External)
	for _, first := range cluster.Unit.WaitsFor {
		meta.DependsOn = append(meta.DependsOn, "local."+first.Name)
	}
	a.document.Resources = append(a.document.Resources, inventory)
	for _, m := range a.members[cluster] {
		if m.isGeneratedKey() {
			// The inventory checks that this is the right cluster.
			key := a.stepOf[m.Resource].Resource.Block.Common()
			key.DependsOn = append(key.DependsOn, inventory.Address())
		}
	}
}

// addCleanup puts deletions after everything that could replace what they delete.
func (a *assembler) addCleanup(cluster *Cluster, groups []*group, provider string) {
	block := &tf.Cleanup{Meta: tf.Meta{Provider: provider}}
	for _, g := range groups {
		block.After = append(block.After, g.resource.Name)
	}
	for _, step := range a.steps {
		if step.cluster == cluster && step.Resource != nil && (step.Objects != nil || step.Awaits != nil || isRelease(step.Resource)) {
			block.DependsOn = append(block.DependsOn, step.lastAddress())
		}
		if step.cluster == cluster && step.guards != nil {
			block.After = append(block.After, step.Resource.Name)
		}
	}
	slices.Sort(block.After)
	slices.Sort(block.DependsOn)
	block.DependsOn = slices.Compact(block.DependsOn)
	a.document.Resources = append(a.document.Resources, &tf.Resource{Name: cluster.Name, Block: block})
}

func isRelease(r *tf.Resource) bool { return r.Release() != nil }

func (a *assembler) nativeFile(cluster *Cluster, groups []*group) *wire.File {
	file := &wire.File{
		Stack: a.stack.Name, Groups: map[string][]*wire.Object{}, Servers: map[string][]string{}, Bundles: engine.BundlePattern(a.stack.Name),
		Cluster: cluster.Name, Releases: a.describeReleases(cluster), Neighbours: a.foreign[cluster].stacks,
	}
	if cluster.Keep[apply.KeepBundles] || slices.ContainsFunc(a.members[cluster], func(m member) bool { return m.Engine == apply.Helm }) {
		file.BundleNamespace = cluster.RecordNamespace
	}
	described := map[*Step]*wire.Object{}
	for _, g := range groups {
		file.Groups[g.resource.Name] = a.describe(g, described)
		file.Servers[g.resource.Name] = g.servers
		file.AllServers = append(file.AllServers, g.servers...)
	}
	for _, u := range a.stack.Units {
		if u.Release != nil && u.Cluster == cluster {
			file.AllServers = append(file.AllServers, u.Release.Resource.Address())
			file.OtherEngines = append(file.OtherEngines, wire.FullKey(releaseAsObject(u.Release)))
		}
	}
	writeEdges(described)
	for _, m := range a.members[cluster] {
		if m.Engine == apply.Native {
			continue
		}
		file.OtherEngines = append(file.OtherEngines, wire.FullKey(m.ID))
		if m.isGeneratedKey() {
			file.DeployKeys = append(file.DeployKeys, wire.Key(m.ID))
		}
		if m.Unadoptable() {
			file.Unadoptable = append(file.Unadoptable, wire.FullKey(m.ID))
		}
	}
	for _, id := range a.foreign[cluster].all {
		file.OtherStacks = append(file.OtherStacks, wire.FullKey(id))
	}
	slices.Sort(file.OtherEngines)
	slices.Sort(file.OtherStacks)
	slices.Sort(file.Unadoptable)
	return file
}

// describe fills in a group's resource, and returns its objects.
func (a *assembler) describe(g *group, described map[*Step]*wire.Object) (objects []*wire.Object) {
	inputs := tf.ObjectInputs{
		Owner: inventoryOf(g.cluster).Ref("id"), Values: map[string][]tf.SlotValue{}, Secrets: map[string]string{}, After: []string{},
		Cluster: inventoryOf(g.cluster).Ref("cluster"),
	}
	for i, d := range parallel.Map(g.steps, func(step *Step) engine.Described { return engine.Describe(step.Objects[0]) }) {
		o := g.steps[i].Objects[0]
		described[g.steps[i]], objects = d.Object, append(objects, d.Object)
		if d.Values != nil {
			inputs.Values[d.Key] = d.Values
		}
		if d.HoldsValues {
			inputs.Secrets[d.Key] = a.document.AddSecretValues(o.Label(g.cluster.Name), o.Object, true).Value()
		}
	}
	addresses, tokens := g.dependencies()
	for _, r := range g.earlier {
		inputs.After = append(inputs.After, r.Settled())
	}
	for _, token := range tokens {
		inputs.After = append(inputs.After, expr.Value("can(%s)", expr.Quote(token)))
	}
	block := g.resource.Block.(*tf.Objects)
	block.DependsOn = append(addresses, tokens...)
	block.Inputs = inputs
	slices.SortFunc(objects, func(a, b *wire.Object) int { return strings.Compare(a.Key, b.Key) })
	return objects
}

// writeEdges tells the provider the order among a cluster's objects. The cleanup needs it across groups too.
func writeEdges(described map[*Step]*wire.Object) {
	gates := map[string][]*Step{}
	for step, o := range described {
		for _, first := range step.ownWaits() {
			if earlier := described[first]; earlier != nil {
				o.After = append(o.After, earlier.Key)
			}
		}
		for _, first := range step.WaitsFor {
			if earlier := described[first]; o.Prompt != "" && earlier != nil && earlier.HoldsValues && needs(step.Objects[0], first.Objects[0].ID) {
				o.Follows = append(o.Follows, earlier.Key)
			}
		}
		for _, gate := range gatesBefore(step, nil) {
			gates[gate.Units[0].Name] = gate.WaitsFor
			o.After = append(o.After, gate.Units[0].Name)
		}
		if shared := step.junction; shared != nil {
			gates[shared.name] = shared.members
			o.After = append(o.After, shared.name)
		}
		slices.Sort(o.After)
		slices.Sort(o.Follows)
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		for _, member := range gates[name] {
			if o := described[member]; o != nil {
				o.Gates = append(o.Gates, name)
			}
		}
	}
}

func needs(o *engine.Object, id kube.ID) bool {
	return slices.ContainsFunc(o.Needs, func(needed kube.ID) bool { return needed.Key() == id.Key() })
}

// gatesBefore adds to found the gates that a step waits for, and those that they do.
func gatesBefore(step *Step, found []*Step) []*Step {
	for _, first := range step.WaitsFor {
		if first.Resource == nil && !slices.Contains(found, first) {
			found = gatesBefore(first, append(found, first))
		}
	}
	return found
}
