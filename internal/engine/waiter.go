package engine

import (
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// A first wait that fails or is interrupted taints its resource, and the next apply deletes what that resource
// applied, even a live object that it had only adopted. So a waiter does the waiting: a second resource on the
// same object, which owns none of its content and deletes nothing.

// WaiterSuffix makes a waiter's name from that of the object's resource, which ends in hex digits.
const WaiterSuffix = "_wait"

// needsWaiter is false where a replacement deletes nothing, and for a Job, which should then run again.
func (o *Object) needsWaiter() bool { return !o.Kept() && o.GroupKind != kube.Job }

// waiter takes the wait out of an object's resource.
func waiter(o *Object, revision string) *tf.Resource {
	applied := o.Resource.Block.(*tf.KubectlManifest)
	metadata := map[string]any{"name": o.Name}
	if o.Namespace != "" {
		metadata["namespace"] = o.Namespace
	}
	if o.WaitAnnotations != nil {
		metadata["annotations"] = o.WaitAnnotations
	}
	block := &tf.KubectlManifest{
		Meta:            tf.Meta{Lifecycle: applied.Lifecycle},
		Body:            expr.JSON(map[string]any{"apiVersion": o.Body["apiVersion"], "kind": o.Kind, "metadata": metadata}),
		ServerSideApply: true, ForceConflicts: true, FieldManager: fieldManager + "-wait", ApplyOnly: true,
		// State would hold two hashes of each.
		IgnoreFields: []string{"apiVersion", "kind", "metadata"},
		WaitFor:      applied.WaitFor, Timeouts: applied.Timeouts,
	}
	// With these in it, each change or replacement of the object is a change of the waiter.
	block.WaitFor.Fields = append([]tf.FieldMatch{
		matching("metadata.annotations", RevisionPrefix+revision), {Key: "metadata.uid", Value: o.Resource.Ref("uid")},
	}, block.WaitFor.Fields...)
	applied.WaitFor, applied.Timeouts = nil, nil
	if o.WaitAnew {
		block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"yaml_body", "wait_for"}, ReplaceTriggeredBy: []string{o.Resource.Address()}}
	}
	return &tf.Resource{Name: o.Resource.Name + WaiterSuffix, Block: block, After: []*tf.Resource{o.Resource}}
}

// Ready is the resource whose end says that the object is applied, and its wait over.
func (o *Object) Ready() *tf.Resource {
	if o.Waiter != nil {
		return o.Waiter
	}
	return o.Resource
}

// forgetWaiter spares the plan what would read as the deletion of a workload.
func (p *placement) forgetWaiter(id kube.ID) {
	if id.RollsOut() {
		p.document.Forgets = append(p.document.Forgets, (&tf.KubectlManifest{}).Type()+"."+id.Label(p.Cluster)+WaiterSuffix)
	}
}
