// Package native is engine native: a few resources of our own provider, and the file from which it reads their objects.
package native

import (
	"encoding/json"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Engine implements engine.Engine.
type Engine struct {
	*engine.Cluster
	Out *engine.Output

	guarded   []guarded
	encrypted map[string]wire.EncryptedFile
}

func (e *Engine) Place(objects []*engine.Object) map[*engine.Object]engine.Placed {
	placed := make(map[*engine.Object]engine.Placed, len(objects))
	for _, o := range objects {
		placed[o] = engine.Placed{Resource: &tf.Resource{Block: &Objects{}}, Grouped: true}
	}
	return placed
}

// Addresses is empty, since the provider itself lets go of an object that another engine has taken.
func (*Engine) Addresses(*engine.Object) []string { return nil }

// Finish declares the provider if the stack needs it. A cluster of engine native always does, so that Terraform can
// delete its last objects.
func (e *Engine) Finish(order *engine.Order) {
	isClusters := e.Engine == apply.Native
	if len(order.Groups) == 0 && !isClusters && !e.Keep[tf.Native] {
		return
	}
	provider, described := e.Providers[tf.Native]
	if !described {
		e.Out.Problems.Field("", "engine native cannot use your own providers; describe the connection too")
		return
	}
	if isClusters {
		e.checkRegistrySettings(order)
	}
	file := e.file(order)
	content, _ := json.Marshal(file) // strings, and JSON that we wrote
	provider.Config = tf.NativeProvider{
		KubeconfigVariable: provider.Config.(tf.NativeProvider).KubeconfigVariable,
		Connection:         e.Connection, Applying: expr.Value("terraform.applying"),
		File: e.Out.AddFile(e.Name+tfdoc.ObjectsSuffix, tfdoc.File{Content: content}), Digest: wire.Digest(content),
	}
	reference := e.Out.Declare(provider)
	for _, g := range e.guarded {
		g.finish(reference)
		e.addEnvironment(g, reference)
	}
	if !file.IsEmpty() || isClusters && file.DeployKeys != nil {
		e.addInventory(order, reference)
	}
	if !file.IsEmpty() {
		e.addCleanup(order, reference)
	}
}

// addInventory waits for nothing but the cluster, so that it is in state before any object is applied.
func (e *Engine) addInventory(order *engine.Order, provider string) {
	inventory := e.Out.Add(e.Name, &Inventory{Meta: tf.Meta{Provider: provider, DependsOn: order.First}})
	for _, o := range e.Objects {
		if o.IsGeneratedKey() {
			// The inventory checks that this is the right cluster.
			key := order.Placed[o].Resource.Block.Common()
			key.DependsOn = append(key.DependsOn, inventory.Address())
		}
	}
}

// addCleanup puts deletions after everything that could replace what they delete.
func (e *Engine) addCleanup(order *engine.Order, provider string) {
	block := &Cleanup{Meta: tf.Meta{Provider: provider, DependsOn: order.Last}}
	for _, g := range order.Groups {
		block.After = append(block.After, g.Resource.Name)
	}
	for _, g := range e.guarded {
		block.After = append(block.After, g.Resource.Name)
	}
	slices.Sort(block.After)
	e.Out.Add(e.Name, block)
}

// inputs returns those of a resource that has no values yet.
func (e *Engine) inputs(after ...string) Inputs {
	inventory := &tf.Resource{Name: e.Name, Block: &Inventory{}}
	return Inputs{
		Owner: inventory.Ref("id"), Cluster: inventory.Ref("cluster"),
		Values: map[string][]SlotValue{}, Secrets: map[string]string{}, After: append([]string{}, after...),
	}
}
