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

func (*adoptionResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_flux_adoption"
}

func (*adoptionResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"namespace":   schema.StringAttribute{Required: true},
		"controllers": schema.ListAttribute{Required: true, ElementType: types.StringType},
		"keys":        schema.ListAttribute{Required: true, ElementType: types.StringType},
	}
}

func (r *adoptionResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if request.Plan.Raw.IsNull() || !request.Plan.Raw.IsFullyKnown() || r.applying {
		return
	}
	var wanted reconcile.Adoption
	response.Diagnostics.Append(request.Plan.Get(ctx, &wanted)...)
	report(r.CheckAdoption(ctx, wanted), &response.Diagnostics)
}

func (r *adoptionResource) adopt(ctx context.Context, plan tfsdk.Plan, to *tfsdk.State, diagnostics *diag.Diagnostics) {
	var wanted reconcile.Adoption
	diagnostics.Append(plan.Get(ctx, &wanted)...)
	if diagnostics.HasError() {
		return
	}
	report(r.Adopt(ctx, wanted), diagnostics)
	if !diagnostics.HasError() {
		to.Raw = plan.Raw
	}
}

func (r *adoptionResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	r.adopt(ctx, request.Plan, &response.State, &response.Diagnostics)
}

func (r *adoptionResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	r.adopt(ctx, request.Plan, &response.State, &response.Diagnostics)
}

// Read forgets the resource for as long as the cluster has a Flux to adopt, so that the next apply makes way again.
func (r *adoptionResource) Read(ctx context.Context, _ resource.ReadRequest, response *resource.ReadResponse) {
	if r.AwaitsAdoption(ctx) {
		response.State.RemoveResource(ctx)
	}
}

// Delete has nothing to do: what was adopted belongs to the release and the groups.
func (*adoptionResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
