package kubectl

import (
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// Manifest is a kubectl_manifest.
type Manifest struct {
	tf.Meta
	Body            string         `json:"yaml_body"`
	ServerSideApply bool           `json:"server_side_apply"`
	ForceConflicts  bool           `json:"force_conflicts"`
	FieldManager    string         `json:"field_manager"`
	WaitForRollout  bool           `json:"wait_for_rollout"`
	ApplyOnly       bool           `json:"apply_only,omitempty"`
	WaitForDeletion bool           `json:"wait,omitempty"`
	DeleteCascade   string         `json:"delete_cascade,omitempty"`
	IgnoreFields    []string       `json:"ignore_fields,omitempty"`
	SensitiveFields []string       `json:"sensitive_fields,omitempty"`
	WaitFor         *registry.Wait `json:"wait_for,omitempty"`
	Timeouts        *Timeouts      `json:"timeouts,omitempty"`
}

func (*Manifest) Type() string { return "kubectl_manifest" }

// Timeouts bounds the creation of a Manifest, the one operation for which it takes a limit.
type Timeouts struct {
	Create string `json:"create"`
}
