package kubernetes

import (
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// Manifest is a kubernetes_manifest.
type Manifest struct {
	tf.Meta
	Manifest       map[string]any `json:"manifest"`
	FieldManager   FieldManager   `json:"field_manager"`
	ComputedFields []string       `json:"computed_fields,omitempty"`
	Wait           *Wait          `json:"wait,omitempty"`
	Timeouts       *Timeouts      `json:"timeouts,omitempty"`
}

func (*Manifest) Type() string { return "kubernetes_manifest" }

func (*Manifest) TouchAttribute() string { return "manifest.kind" }

// FieldManager says how a Manifest applies.
type FieldManager struct {
	Name           string `json:"name"`
	ForceConflicts bool   `json:"force_conflicts"`
}

// Wait is what a Manifest waits for. It takes one of the three.
type Wait struct {
	Rollout    bool                 `json:"rollout,omitempty"`
	Conditions []registry.Condition `json:"condition,omitempty"`
	Fields     map[string]string    `json:"fields,omitempty"`
}

// Timeouts bounds the operations of a Manifest.
type Timeouts struct {
	Create string `json:"create"`
	Update string `json:"update"`
}
