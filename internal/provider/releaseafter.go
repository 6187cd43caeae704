package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// afterRelease is fluxstack_after_release, which holds a release's objects to its chart. Terraform destroys it
// before the helm_release, so it also prepares the uninstall.
type afterRelease struct{ configured }

type afterReleaseModel struct {
	Release string       `tfsdk:"release"`
	Inputs  types.Object `tfsdk:"inputs"`
	Status  types.String `tfsdk:"status"`
}

func (*afterRelease) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"release": schema.StringAttribute{Required: true},
		"inputs":  schema.ObjectAttribute{Required: true, WriteOnly: true, AttributeTypes: inputTypes},
		"status":  schema.StringAttribute{Computed: true},
	}
}

func storeInspection(
	ctx context.Context, to *tfsdk.State, hidden private, release string, now reconcile.Inspection, diags *diag.Diagnostics,
) {
	model := afterReleaseModel{Release: release, Inputs: types.ObjectNull(inputTypes), Status: statusOf(now.Due)}
	diags.Append(to.Set(ctx, model)...)
	writeRelease(ctx, hidden, now, diags)
}

func (r *afterRelease) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	release := releaseIn(ctx, req.State, diags)
	was := readRelease[reconcile.Inspection](ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	now, failures := r.RefreshInspection(ctx, release, *was)
	report(failures, diags)
	storeInspection(ctx, &resp.State, resp.Private, release, now, diags)
}

func (r *afterRelease) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	was := readRelease[reconcile.Inspection](ctx, req.State, req.Private, diags)
	if req.Plan.Raw.IsNull() {
		report(r.RefuseUninstall(ctx, releaseIn(ctx, req.State, diags), *was), diags)
		markDestroy(ctx, resp.Private, diags)
		return
	}
	var release string
	diags.Append(req.Config.GetAttribute(ctx, releasePath, &release)...)
	inputs := readInputs(ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	if !r.applying {
		report(r.PlanInspection(ctx, release, was, inputs.Unsettled), diags)
	}
	if r.applying || was == nil || was.Due != "" || inputs.Unsettled {
		diags.Append(resp.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
	}
}

func (r *afterRelease) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.inspect(ctx, req.Config, reconcile.Inspection{}, &resp.State, resp.Private, &resp.Diagnostics)
}

func (r *afterRelease) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	was := readRelease[reconcile.Inspection](ctx, req.State, req.Private, &resp.Diagnostics)
	r.inspect(ctx, req.Config, *was, &resp.State, resp.Private, &resp.Diagnostics)
}

func (r *afterRelease) inspect(
	ctx context.Context, config tfsdk.Config, was reconcile.Inspection,
	to *tfsdk.State, hidden private, diags *diag.Diagnostics,
) {
	var release string
	diags.Append(config.GetAttribute(ctx, releasePath, &release)...)
	inputs := readInputs(ctx, config, diags)
	if diags.HasError() {
		return
	}
	now, failures := r.InspectRelease(ctx, release, was, inputs)
	report(failures, diags)
	storeInspection(ctx, to, hidden, release, now, diags)
}

func (r *afterRelease) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if !isDestroy(ctx, req.Private) {
		return
	}
	diags := &resp.Diagnostics
	was := readRelease[reconcile.Inspection](ctx, req.State, req.Private, diags)
	report(r.PrepareUninstall(ctx, releaseIn(ctx, req.State, diags), *was), diags)
}
