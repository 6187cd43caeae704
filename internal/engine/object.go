// Package engine turns the objects of one cluster into the Terraform resources that apply them.
package engine

import (
	"regexp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Object is a declared object, and what has been found out about it.
type Object struct {
	apply.Object
	// Engine is that of Options or else the cluster's. It is settled when the stack is assembled.
	Engine apply.Engine
	// FormerID is the identity that the object may have had before its CRD came into the stack, or left it.
	FormerID kube.ID
	// Waiter waits for the object, where Resource does not. Place sets it.
	Waiter *tf.Resource

	awaited, autoscaled bool
	tier                int
	sensitive           *regexp.Regexp
}

// registryWait is the object's own wait as the registry providers take it.
func (o *Object) registryWait() (wait tf.WaitFor) {
	if o.RegistryWait != nil {
		return tf.WaitFor{Fields: o.RegistryWait.Fields}
	}
	for _, condition := range o.Wait.Conditions {
		wait.Conditions = append(wait.Conditions, tf.StatusCondition(condition))
	}
	for _, field := range o.Wait.Fields {
		wait.Fields = append(wait.Fields, tf.FieldMatch{Key: field.Path, Value: field.Value})
	}
	return wait
}

func (o *Object) waitAnnotations() map[string]any {
	if o.RegistryWait == nil {
		return nil
	}
	return o.RegistryWait.Annotations
}

// Kept reports whether the object stays in the cluster when it leaves the stack.
func (o *Object) Kept() bool { return o.Keep || o.HoldsOthers() && !o.Options.Teardown }

// hides reports whether text may hold what a plan should not print. Nothing is known of a token.
func (o *Object) hides(text string) bool {
	return expr.Deferred(text) && (expr.Tokens(text) != nil || o.sensitive != nil && slices.ContainsFunc(expr.Split(text), func(s expr.Segment) bool {
		return s.Expression && o.sensitive.MatchString(s.Text)
	}))
}

func (o *Object) hasOwnWait() bool { return !o.Wait.IsZero() }

func (o *Object) deletesItself() bool {
	return o.GroupKind == kube.Job && o.Body.Get("spec", "ttlSecondsAfterFinished") != nil
}

// holdsValues is false for the empty Secrets that installs leave for a controller to fill.
func (o *Object) holdsValues() bool {
	if o.GroupKind != kube.Secret {
		return false
	}
	if o.WriteOnly {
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
	case o.Engine == apply.Native:
		return viaNative
	case o.holdsValues() && !o.Adopt:
		return viaWriteOnlySecret
	case o.holdsValues(), o.deletesItself():
		// Helm keeps a Secret's values out of state, and does not miss a Job that is gone.
		return viaOwnRelease
	case o.Engine == apply.Helm:
		return viaBundle
	case o.Engine == apply.Kubernetes && (o.HoldsOthers() || o.Keep):
		// kubernetes_manifest cannot leave an object behind.
		return viaOwnRelease
	case o.Engine == apply.Kubernetes && (o.GroupKind == kube.Secret || o.growsOnAdmission()):
		// It also copies the live object to state, and fails if a list has grown.
		return viaOwnRelease
	case o.Engine == apply.Kubernetes:
		return viaKubernetes
	}
	return viaKubectl
}
