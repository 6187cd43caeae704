package registry

import (
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// Wait is what a resource waits for; all of it must hold at once.
type Wait struct {
	Conditions []Condition     `json:"condition,omitempty"`
	Fields     []tf.FieldMatch `json:"field,omitempty"`
}

// Condition is an entry of status.conditions.
type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// readyConditions holds what others need of an object that has no rollout.
var readyConditions = map[kube.GroupKind]string{
	kube.Definition: "Established", kube.Job: "Complete", kube.APIService: "Available",
}

// WaitOf returns all that an object waits for, but a rollout.
func WaitOf(o *engine.Object) (wait Wait) {
	if o.Awaited && readyConditions[o.GroupKind] != "" {
		wait.Conditions = []Condition{{Type: readyConditions[o.GroupKind], Status: "True"}}
	}
	if o.RegistryWait != nil {
		wait.Fields = o.RegistryWait.Fields
		return wait
	}
	for _, condition := range o.Wait.Conditions {
		wait.Conditions = append(wait.Conditions, Condition(condition))
	}
	for _, field := range o.Wait.Fields {
		wait.Fields = append(wait.Fields, tf.FieldMatch{Key: field.Path, Value: field.Value})
	}
	return wait
}

func hasOwnWait(o *engine.Object) bool { return !o.Wait.IsZero() || o.RegistryWait != nil }
