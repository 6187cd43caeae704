// Package apply holds what a construct declares: objects, releases and clusters. Synthesis reads these values, and
// changes none of them.
package apply

import (
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Engine selects what applies an object.
type Engine string

// The engines.
const (
	Native     Engine = "native"
	Kubectl    Engine = "kubectl"
	Helm       Engine = "helm"
	Kubernetes Engine = "kubernetes"
)

// Object is a manifest, and how to apply it.
type Object struct {
	kube.Object
	// Options may be nil, for the defaults.
	Options *Options
	// Resource is set where one of the construct's own resources writes the object. The body then needs only its
	// metadata, and the object takes part in the order and in policies.
	Resource *tf.Resource

	// Locate returns where a path of keys and indexes was written. It may be nil.
	Locate func(path ...string) problem.Position
	// Hook is set for each object of a chart that has hooks.
	Hook *Hook

	// SkipRollout ends the apply without waiting for a workload to be ready.
	SkipRollout bool
	// Wait is what else must hold for the object to be ready.
	Wait Wait
	// RegistryWait takes the place of Wait on the registry engines, which cannot compare two fields.
	RegistryWait *RegistryWait
	// Timeout bounds each wait. The default is ten minutes.
	Timeout time.Duration
	// Prompt is an annotation to which engine native gives a new value at each write, to make a controller act.
	Prompt string

	// RestartOnChange has engine native roll a workload when it changes a ConfigMap or Secret that the workload reads.
	RestartOnChange bool

	// Keep leaves the object in the cluster when it leaves the stack.
	Keep bool
	// Adopt lets a registry engine take an object that exists.
	Adopt bool
	// Replace lets engine native delete the object and make it again, when an immutable field changes.
	Replace bool
	// IfMissing has engine native create the object, and never change it.
	IfMissing bool
	// Implicit objects give way to another construct's object of the same identity.
	Implicit bool
	// IgnoreDrift lists the fields that others may change, for engine kubectl.
	IgnoreDrift []string

	// WriteOnly treats a Secret as holding values even if they are all empty.
	WriteOnly bool
	// MoreData is a map of further values of a Secret, in base64.
	MoreData expr.Expr
	// Supplied are further values of a Secret, which the provider finds as it runs.
	Supplied Supplied
}

// Options are what many objects share.
type Options struct {
	// Engine defaults to the cluster's.
	Engine Engine
	// Namespace is for namespaced objects that name none.
	Namespace string
	// Scopes are those of kinds whose CRD is not in the stack.
	Scopes map[kube.GroupKind]kube.Scope
	// Teardown lets CRDs, Namespaces and volumes be deleted.
	Teardown bool
	// AllowUnknownFields accepts fields that the kind's schema lacks.
	AllowUnknownFields bool
	// PinnedVersion says that the construct chooses the objects' apiVersion, which does not change.
	PinnedVersion bool

	// Bundle names the releases of engine helm.
	Bundle string
	// MinParts is, by phase, the fewest releases that engine helm splits it into.
	MinParts map[string]int
	// HandOver has engine helm leave all its objects behind.
	HandOver bool
}

// The phases in which engine helm applies a bundle.
const (
	BasePhase        = "base"
	ConfigPhase      = "config"
	CredentialsPhase = "credentials"
	WorkloadsPhase   = "workloads"
	CustomPhase      = "custom"
)

// Phases lists them in order.
func Phases() []string {
	return []string{BasePhase, ConfigPhase, CredentialsPhase, WorkloadsPhase, CustomPhase}
}

// MaxParts is the most releases that one phase is split into.
const MaxParts = 1024

// Secret returns a Secret with values in base64, which stay out of state and plans.
func Secret(id kube.ID, data map[string]any) Object {
	metadata := map[string]any{"name": id.Name, "namespace": id.Namespace}
	body := kube.Map{"apiVersion": "v1", "kind": id.Kind, "metadata": metadata, "data": data}
	return Object{Object: kube.Object{ID: id, Body: body}, WriteOnly: true}
}

// SecretRevision returns text that changes with the values of a Secret on engine kubectl, and tells nothing of them.
func SecretRevision(cluster string, id kube.ID) string {
	secret := tf.Resource{Name: id.Label(cluster), Block: &tf.Secret{}}
	return secret.Ref("binary_data_wo_revision")
}
