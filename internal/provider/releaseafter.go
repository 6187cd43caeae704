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

// afterReleaseResource is fluxstack_after_release, which holds a release's objects to its chart. Terraform destroys it
// before the helm_release, so it also prepares the uninstall.
type afterReleaseResource struct{ configured }

type afterReleaseModel struct {
	Release string       `tfsdk:"release"`
	Inputs  types.Object `tfsdk:"inputs"`
	Status  types.String `tfsdk:"status"`
}

func (*afterReleaseResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_after_release"
}

func (*afterReleaseResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"release": schema.StringAttribute{Required: true},
		"inputs":  schema.ObjectAttribute{Required: true, WriteOnly: true, AttributeTypes: inputTypes},
		"status":  schema.StringAttribute{Computed: true},
	}
}

func storeInspection(ctx context.Context, to *tfsdk.State, hidden private, release string, now reconcile.Inspection, diagnostics *diag.Diagnostics) {
	diagnostics.Append(to.Set(ctx, afterReleaseModel{Release: release, Inputs: types.ObjectNull(inputTypes), Status: statusOf(now.Due)})...)
	writeRelease(ctx, hidden, now, diagnostics)
}

func (r *afterReleaseResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	release := releaseIn(ctx, request.State, diagnostics)
	was := readRelease[reconcile.Inspection](ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	now, failures := r.RefreshInspection(ctx, release, *was)
	report(failures, diagnostics)
	storeInspection(ctx, &response.State, response.Private, release, now, diagnostics)
}

func (r *afterReleaseResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	was := readRelease[reconcile.Inspection](ctx, request.State, request.Private, diagnostics)
	if request.Plan.Raw.IsNull() {
		report(r.RefuseUninstall(ctx, releaseIn(ctx, request.State, diagnostics), *was), diagnostics)
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	var release string
	diagnostics.Append(request.Config.GetAttribute(ctx, releasePath, &release)...)
	inputs := readInputs(ctx, request.Config, diagnostics)
	if diagnostics.HasError() {
		return
	}
	if !r.applying {
		report(r.PlanInspection(ctx, release, was, inputs.Unsettled), diagnostics)
	}
	if r.applying || was == nil || was.Due != "" || inputs.Unsettled {
		diagnostics.Append(response.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
	}
}

func (r *afterReleaseResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	r.inspect(ctx, request.Config, reconcile.Inspection{}, &response.State, response.Private, &response.Diagnostics)
}

func (r *afterReleaseResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	was := readRelease[reconcile.Inspection](ctx, request.State, request.Private, &response.Diagnostics)
	r.inspect(ctx, request.Config, *was, &response.State, response.Private, &response.Diagnostics)
}

func (r *afterReleaseResource) inspect(ctx context.Context, config tfsdk.Config, was reconcile.Inspection, to *tfsdk.State, hidden private, diagnostics *diag.Diagnostics) {
	var release string
	diagnostics.Append(config.GetAttribute(ctx, releasePath, &release)...)
	inputs := readInputs(ctx, config, diagnostics)
	if diagnostics.HasError() {
		return
	}
	now, failures := r.InspectRelease(ctx, release, was, inputs)
	report(failures, diagnostics)
	storeInspection(ctx, to, hidden, release, now, diagnostics)
}

func (r *afterReleaseResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	if !isDestroy(ctx, request.Private) {
		return
	}
	diagnostics := &response.Diagnostics
	was := readRelease[reconcile.Inspection](ctx, request.State, request.Private, diagnostics)
	report(r.PrepareUninstall(ctx, releaseIn(ctx, request.State, diagnostics), *was), diagnostics)
}
