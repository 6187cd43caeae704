package cdk

import (
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Backend is a backend's type, or cloud, and its settings.
type Backend struct {
	Type     string
	Settings map[string]any
}

// backend stands in cdktf's tree for the backend of a stack from NewStack. Without it, cdktf would add its
// default, and send other stacks to that file for this one's outputs.
type backend struct {
	cdktf.TerraformBackend
	Backend
	// isDefault lets a backend that the user adds take its place.
	isDefault bool
	stack     cdktf.TerraformStack
}

// GetRemoteStateDataSource is how cdktf lets another stack read this one's tokens.
func (b *backend) GetRemoteStateDataSource(scope constructs.Construct, name, fromStack *string) cdktf.TerraformRemoteState {
	// Each of cdktf's backends has this id.
	if own, added := b.stack.Node().TryFindChild(new("backend")).(cdktf.TerraformBackend); added && b.isDefault {
		return own.GetRemoteStateDataSource(scope, name, fromStack)
	}
	config, kind := &cdktf.DataTerraformRemoteStateLocalConfig{Workspace: new("${terraform.workspace}")}, b.Type
	if kind == "cloud" || kind == "remote" {
		// Their settings name the workspace.
		config.Workspace, kind = nil, "remote"
	}
	state := cdktf.NewDataTerraformRemoteStateLocal(scope, name, config)
	state.AddOverride(new("backend"), kind)
	state.AddOverride(new("config"), b.Settings)
	return state
}

// write puts the backend in a terraform block, in which cdktf has left an empty local one for it.
func (b *backend) write(terraform map[string]any) {
	backends := kube.Map(terraform).Map("backend")
	delete(terraform, "backend")
	switch {
	case b.Type == "cloud":
		terraform[b.Type] = b.Settings
	case !b.isDefault:
		terraform["backend"] = map[string]any{b.Type: b.Settings}
	case len(backends) > 1:
		terraform["backend"] = map[string]any(backends.Without(b.Type))
	case backends.Get(b.Type, "path") != nil:
		terraform["backend"] = map[string]any(backends)
	case terraform["cloud"] == nil:
		terraform["backend"] = jsondata.Merge(map[string]any{b.Type: b.Settings}, backends)
	}
}
