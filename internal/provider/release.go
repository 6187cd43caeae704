package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// What the two resources around a helm_release share.

const releaseKey = "release"

var releasePath = path.Root("release")

func releaseIn(ctx context.Context, state tfsdk.State, diags *diag.Diagnostics) (release string) {
	diags.Append(state.GetAttribute(ctx, releasePath, &release)...)
	return release
}

// readRelease returns nil for a new resource.
func readRelease[T any](ctx context.Context, state tfsdk.State, from private, diags *diag.Diagnostics) *T {
	if state.Raw.IsNull() {
		return nil
	}
	content, problems := from.GetKey(ctx, releaseKey)
	diags.Append(problems...)
	stored := new(T)
	if err := json.Unmarshal(content, stored); err != nil {
		diags.AddError("Cannot read the resource's state", err.Error())
	}
	return stored
}

func writeRelease[T any](ctx context.Context, to private, stored T, diags *diag.Diagnostics) {
	content, _ := json.Marshal(stored) // strings and numbers only
	diags.Append(to.SetKey(ctx, releaseKey, content)...)
	diags.Append(to.SetKey(ctx, destroyKey, nil)...)
}

func statusOf(due string) types.String {
	if due == "" {
		return types.StringValue(reconcile.Ready)
	}
	return types.StringValue(due)
}
