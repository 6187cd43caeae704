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

// adoptionResource is fluxstack_flux_adoption, which comes before Flux's release and keys, and makes way for them in
// a cluster that flux bootstrap set up.
type adoptionResource struct{ configured }

func (*adoptionResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"namespace":   schema.StringAttribute{Required: true},
		"controllers": schema.ListAttribute{Required: true, ElementType: types.StringType},
		"keys":        schema.ListAttribute{Required: true, ElementType: types.StringType},
	}
}

func (r *adoptionResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || !req.Plan.Raw.IsFullyKnown() || r.applying {
		return
	}
	var wanted reconcile.Adoption
	resp.Diagnostics.Append(req.Plan.Get(ctx, &wanted)...)
	report(r.CheckAdoption(ctx, wanted), &resp.Diagnostics)
}

func (r *adoptionResource) adopt(ctx context.Context, plan tfsdk.Plan, to *tfsdk.State, diags *diag.Diagnostics) {
	var wanted reconcile.Adoption
	diags.Append(plan.Get(ctx, &wanted)...)
	if diags.HasError() {
		return
	}
	report(r.Adopt(ctx, wanted), diags)
	if !diags.HasError() {
		to.Raw = plan.Raw
	}
}

func (r *adoptionResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.adopt(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *adoptionResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.adopt(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

// Read forgets the resource for as long as the cluster has a Flux to adopt, so that the next apply makes way again.
func (r *adoptionResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	if r.AwaitsAdoption(ctx) {
		resp.State.RemoveResource(ctx)
	}
}

// Delete has nothing to do: what was adopted belongs to the release and the groups.
func (*adoptionResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
