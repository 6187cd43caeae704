package engine

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Object is a declared object, and what plan has found out about it. It does not change once an engine has it.
type Object struct {
	// Object has its namespace settled, the body that policies have left, and Options that are not nil.
	apply.Object
	// Engine is that of Options or else the cluster's. It is empty where a construct's own Resource writes the object.
	Engine apply.Engine
	// FormerID is the identity that the object may have had before its CRD came into the stack, or left it.
	FormerID kube.ID
	// Awaited marks a CRD, Job or APIService whose readiness another object needs.
	Awaited bool
	// Autoscaled marks a workload whose replicas an autoscaler may change.
	Autoscaled bool
	// Reads lists the ConfigMaps and Secrets for whose changes a workload is restarted, and Watched marks each of them.
	Reads   []*Object
	Watched bool
	// Tier is higher for an aggregated ClusterRole than for the roles that it gathers.
	Tier int
}

// Kept reports whether the object stays in the cluster when it leaves the stack.
func (o *Object) Kept() bool { return o.Keep || o.HoldsOthers() && !o.Options.Teardown }

// AwaitsRollout is false for a workload that its controller will not update by itself.
func (o *Object) AwaitsRollout() bool {
	spec := o.Body.Map("spec")
	return !o.SkipRollout && o.RollsOut() && spec["paused"] != true && spec.String("updateStrategy", "type") != "OnDelete"
}

// DeletesItself is true of a Job with a time to live.
func (o *Object) DeletesItself() bool {
	return o.GroupKind == kube.Job && o.Body.Get("spec", "ttlSecondsAfterFinished") != nil
}

// HoldsValues is true of a Secret, but for the empty ones that installs leave for a controller to fill.
func (o *Object) HoldsValues() bool {
	if o.GroupKind != kube.Secret {
		return false
	}
	if o.WriteOnly || o.MoreData != "" {
		return true
	}
	for _, field := range []string{"data", "stringData"} {
		for key := range o.Body.Map(field) {
			if o.Body.String(field, key) != "" {
				return true
			}
		}
	}
	return false
}

// BlankKeys lists the keys of a Secret that holds no values.
func (o *Object) BlankKeys() []string {
	if o.GroupKind != kube.Secret || o.HoldsValues() {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(o.Body.Map("data"))), maps.Keys(o.Body.Map("stringData")))
	slices.Sort(keys)
	return keys
}

// IsGeneratedKey is true of a Secret that a construct has the kubernetes provider write, whatever the engine.
func (o *Object) IsGeneratedKey() bool {
	if o.Resource == nil {
		return false
	}
	_, isSecret := o.Resource.Block.(*tf.Secret)
	return isSecret
}
