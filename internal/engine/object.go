// Package engine turns the objects of one cluster into the Terraform resources that apply them.
package engine

import (
	"regexp"
	"slices"
	"time"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// Name selects an engine.
type Name string

// The engines.
const (
	Native     Name = "native"
	Kubectl    Name = "kubectl"
	Helm       Name = "helm"
	Kubernetes Name = "kubernetes"
)

// Options are what the objects of one construct share. The zero value applies with the cluster's engine.
type Options struct {
	Engine Name
	// Namespace is for namespaced objects that name none.
	Namespace string
	// Scopes are those of kinds whose CRD is not in the stack.
	Scopes map[kube.GroupKind]kube.Scope
	// Teardown lets CRDs, Namespaces and volumes be deleted.
	Teardown bool
	// PinnedVersion says that the objects' apiVersion is ours, and does not change.
	PinnedVersion bool

	Bundle   string
	MinParts map[string]int
	HandOver bool
}

// Object is a manifest, and how to apply it.
type Object struct {
	kube.Object
	Options *Options
	// Engine is that of Options or else the cluster's. It is settled when the stack is assembled.
	Engine Name
	// AwaitRollout is for workloads.
	AwaitRollout bool
	WaitFor      tf.WaitFor
	// NativeWait takes the place of WaitFor on engine native, which needs no patterns to compare two fields.
	NativeWait *wire.Wait
	// Prompt is the annotation with which engine native asks the object's controller to act.
	Prompt  string
	Timeout time.Duration
	// WaitAnnotations are set by the waiter, to prompt a controller. They may differ in each plan.
	WaitAnnotations map[string]any
	// Keep leaves the object in the cluster when it leaves the stack.
	Keep  bool
	Adopt bool
	// Replace lets engine native delete the object and make it again, when an immutable field changes.
	Replace bool
	// IfMissing has engine native create the object, and never change it.
	IfMissing bool
	// IgnoreDrift lists fields that others may change.
	IgnoreDrift []string
	// Implicit objects give way to a user's object of the same identity.
	Implicit bool
	// FormerID is the identity that the object may have had before its CRD came into the stack, or left it.
	FormerID kube.ID
	// Resource applies the object. Place sets it, unless a construct already has.
	Resource *tf.Resource
	// Waiter waits for the object, where Resource does not. Place sets it.
	Waiter *tf.Resource

	// MoreData is an expression for a map of further values of a Secret, in base64.
	MoreData string

	awaited, autoscaled, writeOnly bool
	tier                           int
	sensitive                      *regexp.Regexp
}

// Kept reports whether the object stays in the cluster when it leaves the stack.
func (o *Object) Kept() bool { return o.Keep || o.HoldsOthers() && !o.Options.Teardown }

// hides reports whether text may hold what a plan should not print. Nothing is known of a token.
func (o *Object) hides(text string) bool {
	return expr.Deferred(text) && (expr.Tokens(text) != nil || o.sensitive != nil && slices.ContainsFunc(expr.Split(text), func(s expr.Segment) bool {
		return s.Expression && o.sensitive.MatchString(s.Text)
	}))
}

func (o *Object) hasOwnWait() bool { return o.WaitFor.Conditions != nil || o.WaitFor.Fields != nil }

func (o *Object) deletesItself() bool {
	return o.GroupKind == kube.Job && o.Body.Get("spec", "ttlSecondsAfterFinished") != nil
}

// holdsValues is false for the empty Secrets that installs leave for a controller to fill.
func (o *Object) holdsValues() bool {
	if o.GroupKind != kube.Secret {
		return false
	}
	if o.writeOnly {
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

// growsOnAdmission is true of a Pod that sets a list to which the server adds its token's volume or its tolerations.
func (o *Object) growsOnAdmission() bool {
	spec := o.Body.Map("spec")
	getsVolume := len(spec.Maps("volumes")) > 0 && spec["automountServiceAccountToken"] != false
	return o.GroupKind == kube.Pod && (getsVolume || len(spec.Maps("tolerations")) > 0)
}

// route is the kind of resource that applies an object.
type route int

const (
	viaNative route = iota
	viaKubectl
	viaKubernetes
	viaBundle
	viaOwnRelease
	viaWriteOnlySecret
)

func (o *Object) route() route {
	switch {
	case o.Engine == Native:
		return viaNative
	case o.holdsValues() && !o.Adopt:
		return viaWriteOnlySecret
	case o.holdsValues(), o.deletesItself():
		// Helm keeps a Secret's values out of state, and does not miss a Job that is gone.
		return viaOwnRelease
	case o.Engine == Helm:
		return viaBundle
	case o.Engine == Kubernetes && (o.HoldsOthers() || o.Keep):
		// kubernetes_manifest cannot leave an object behind.
		return viaOwnRelease
	case o.Engine == Kubernetes && (o.GroupKind == kube.Secret || o.growsOnAdmission()):
		// It also copies the live object to state, and fails if a list has grown.
		return viaOwnRelease
	case o.Engine == Kubernetes:
		return viaKubernetes
	}
	return viaKubectl
}
