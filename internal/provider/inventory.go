package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// inventoryResource is fluxstack_inventory, which comes first in a cluster. A refresh keeps its list, so it stays out of plans.
type inventoryResource struct{ configured }

type inventoryModel struct {
	// Mark is what the stack's objects are annotated with.
	Mark   types.String `tfsdk:"id"`
	Status types.String `tfsdk:"status"`
}

// inventoryKey carries the list through a replacement. No group has this name.
const inventoryKey = ""

func (*inventoryResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_inventory"
}

func (*inventoryResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true},
		"status": schema.StringAttribute{Computed: true},
	}
}

func markIn(ctx context.Context, state tfsdk.State, diagnostics *diag.Diagnostics) (mark string) {
	diagnostics.Append(state.GetAttribute(ctx, path.Root("id"), &mark)...)
	return mark
}

func (r *inventoryResource) store(ctx context.Context, to *tfsdk.State, hidden private, earlier reconcile.Records, mark string, diagnostics *diag.Diagnostics) {
	diagnostics.Append(to.Set(ctx, inventoryModel{Mark: types.StringValue(mark), Status: types.StringValue(reconcile.Ready)})...)
	writeRecords(ctx, hidden, r.Listed(earlier, mark), diagnostics)
}

func (r *inventoryResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	listed, failures := r.RefreshInventory(ctx, readRecords(ctx, request.Private, diagnostics), markIn(ctx, request.State, diagnostics))
	report(failures, diagnostics)
	writeRecords(ctx, response.Private, listed, diagnostics)
}

// ModifyPlan plans an update only where there was no refresh.
func (r *inventoryResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	if request.Plan.Raw.IsNull() {
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	listed := readRecords(ctx, request.Private, diagnostics)
	writeRecords(ctx, response.Private, listed, diagnostics)
	if !r.IsListed(listed) || r.HasOffers(ctx, listed) {
		diagnostics.Append(response.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
	}
}

func (r *inventoryResource) Create(ctx context.Context, _ resource.CreateRequest, response *resource.CreateResponse) {
	report(r.Reachable(ctx), &response.Diagnostics)
	if response.Diagnostics.HasError() {
		return
	}
	earlier, mark := r.Carried(inventoryKey), r.NewMark()
	// A replaced inventory keeps the mark that its objects have.
	for _, entry := range earlier {
		mark = entry.Owners.Stack
	}
	r.store(ctx, &response.State, response.Private, earlier, mark, &response.Diagnostics)
}

func (r *inventoryResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	diagnostics := &response.Diagnostics
	report(r.OfferLeaving(ctx, readRecords(ctx, request.Private, diagnostics)), diagnostics)
	r.store(ctx, &response.State, response.Private, readRecords(ctx, request.Private, diagnostics), markIn(ctx, request.State, diagnostics), diagnostics)
}

// Delete comes after that of every group, and takes what none of them knew of.
func (r *inventoryResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	listed := readRecords(ctx, request.Private, &response.Diagnostics)
	if !isDestroy(ctx, request.Private) {
		r.Carry(inventoryKey, listed)
		return
	}
	_, failures := r.Sweep(ctx, listed, true)
	report(failures, &response.Diagnostics)
}
