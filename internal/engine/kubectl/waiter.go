package kubectl

import (
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// A first wait that fails or is interrupted taints its resource, and the next apply deletes what that resource
// applied, even a live object that it had only adopted. So a waiter does the waiting: a second resource on the
// same object, which owns none of its content and deletes nothing.

// waiterSuffix makes a waiter's name from that of the object's resource, which ends in hex digits.
const waiterSuffix = "_wait"

// WaiterManager is the field manager of waiters, and of nothing else.
const WaiterManager = registry.FieldManager + "-wait"

// needsWaiter is false for a Job, which should run again if it failed. An object that stays when removed is safe
// to replace, and needs one only for its timeout.
func needsWaiter(o *engine.Object) bool {
	return o.GroupKind != kube.Job && (!o.Kept() || o.Timeout > 0 && o.GroupKind != kube.Definition)
}

// waiter takes the wait out of an object's resource.
func waiter(o *engine.Object, r *tf.Resource, revision string) *Manifest {
	applied := r.Block.(*Manifest)
	metadata := map[string]any{"name": o.Name}
	if o.Namespace != "" {
		metadata["namespace"] = o.Namespace
	}
	prompts := o.RegistryWait != nil && o.RegistryWait.Annotations != nil
	if prompts {
		metadata["annotations"] = o.RegistryWait.Annotations
	}
	block := &Manifest{
		Body:            expr.JSON(map[string]any{"apiVersion": o.Body["apiVersion"], "kind": o.Kind, "metadata": metadata}),
		ServerSideApply: true, ForceConflicts: true, FieldManager: WaiterManager, ApplyOnly: true,
		// Others change the annotation that prompts a controller, and that is no drift.
		IgnoreFields: []string{"apiVersion", "kind", "metadata"},
		WaitFor:      applied.WaitFor, Timeouts: applied.Timeouts,
	}
	// With these in it, each change or replacement of the object is a change of the waiter.
	block.WaitFor.Fields = append([]tf.FieldMatch{
		matching("metadata.annotations", revisionPrefix+revision), {Key: "metadata.uid", Value: r.Ref("uid")},
	}, block.WaitFor.Fields...)
	applied.WaitFor, applied.Timeouts = nil, nil
	// Only a failed creation stays in the plan, and the provider applies a timeout to creation alone.
	block.Lifecycle = &tf.Lifecycle{ReplaceTriggeredBy: []string{r.Address()}}
	if prompts {
		block.Lifecycle.IgnoreChanges = []string{"yaml_body", "wait_for"}
	}
	return block
}
