package engine

import (
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// A first wait that fails or is interrupted taints its resource, and the next apply deletes what that resource
// applied, even a live object that it had only adopted. So a waiter does the waiting: a second resource on the
// same object, which owns none of its content and deletes nothing.

// waiterSuffix makes a waiter's name from that of the object's resource, which ends in hex digits.
const waiterSuffix = "_wait"

// WaiterManager is the field manager of waiters, and of nothing else.
const WaiterManager = fieldManager + "-wait"

// needsWaiter is false for a Job, which should run again if it failed. An object that stays when removed is safe
// to replace, and needs one only for its timeout.
func (o *Object) needsWaiter() bool {
	return o.GroupKind != kube.Job && (!o.Kept() || o.Timeout > 0 && o.GroupKind != kube.Definition)
}

// waiter takes the wait out of an object's resource.
func waiter(o *Object, revision string) *tf.Resource {
	applied := o.Resource.Block.(*tf.KubectlManifest)
	metadata := map[string]any{"name": o.Name}
	if o.Namespace != "" {
		metadata["namespace"] = o.Namespace
	}
	if o.waitAnnotations() != nil {
		metadata["annotations"] = o.waitAnnotations()
	}
	block := &tf.KubectlManifest{
		Body:            expr.JSON(map[string]any{"apiVersion": o.Body["apiVersion"], "kind": o.Kind, "metadata": metadata}),
		ServerSideApply: true, ForceConflicts: true, FieldManager: WaiterManager, ApplyOnly: true,
		// Others change the annotation that prompts a controller, and that is no drift.
		IgnoreFields: []string{"apiVersion", "kind", "metadata"},
		WaitFor:      applied.WaitFor, Timeouts: applied.Timeouts,
	}
	// With these in it, each change or replacement of the object is a change of the waiter.
	block.WaitFor.Fields = append([]tf.FieldMatch{
		matching("metadata.annotations", RevisionPrefix+revision), {Key: "metadata.uid", Value: o.Resource.Ref("uid")},
	}, block.WaitFor.Fields...)
	applied.WaitFor, applied.Timeouts = nil, nil
	// Only a failed creation stays in the plan, and the provider applies a timeout to creation alone.
	block.Lifecycle = &tf.Lifecycle{ReplaceTriggeredBy: []string{o.Resource.Address()}}
	if o.waitAnnotations() != nil {
		block.Lifecycle.IgnoreChanges = []string{"yaml_body", "wait_for"}
	}
	return &tf.Resource{Name: o.Resource.Name + waiterSuffix, Block: block, After: []*tf.Resource{o.Resource}}
}

// Ready is the resource whose end says that the object is applied, and its wait over.
func (o *Object) Ready() *tf.Resource {
	if o.Waiter != nil {
		return o.Waiter
	}
	return o.Resource
}
