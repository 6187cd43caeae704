package native

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// checkRegistrySettings refuses the settings of a cluster that were meant for its objects, and now reach none.
func (e *Engine) checkRegistrySettings(order *engine.Order) {
	// Both are needed while the former provider lets its resources go.
	isRepeated := e.Providers[tf.Native].Override != nil
	for _, name := range []string{tf.Kubectl, tf.Kubernetes} {
		usesIt := func(r *tf.Resource) bool { return tf.ProviderOf(r.Block.Type()) == name }
		if len(e.Providers[name].Override) == 0 || isRepeated {
			continue
		}
		if !e.Lent[name] && !slices.ContainsFunc(order.Resources, usesIt) {
			e.Out.Problems.Field("overrides."+name, "does not reach engine native, the default; "+
				"remove it, repeat it under overrides.fluxstack, or set engine: kubectl")
		}
	}
	// An object that a construct's own resource writes has no engine.
	isOnRegistry := func(o *engine.Object) bool { return o.Engine != "" && o.Engine != apply.Native }
	isAllNative := len(order.Groups) > 0 && !slices.ContainsFunc(e.Objects, isOnRegistry)
	if e.RecordNamespace != kube.DefaultNamespace && !e.Keep[apply.KeepBundles] && isAllNative {
		e.Out.Problems.Field("recordNamespace",
			"is for the registry engines; remove it, as engine native keeps no record in the cluster")
	}
}
