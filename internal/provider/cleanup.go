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

// cleanupResource is fluxstack_cleanup, which comes last in a cluster and deletes what has left the stack.
type cleanupResource struct{ configured }

var statusPath = path.Root("status")

func (*cleanupResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_cleanup"
}

func (*cleanupResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		// The groups, so that the cleanup runs when one of them goes.
		"after":  schema.ListAttribute{Required: true, ElementType: types.StringType},
		"status": schema.StringAttribute{Computed: true},
	}
}

func writePending(ctx context.Context, to *tfsdk.State, hidden private, pending reconcile.Records, diagnostics *diag.Diagnostics) {
	diagnostics.Append(to.SetAttribute(ctx, statusPath, reconcile.Pending(pending))...)
	writeRecords(ctx, hidden, pending, diagnostics)
}

// Read takes the records of a group that is about to go, so that an apply that fails in between loses none.
func (r *cleanupResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	doomed, failures := r.Doomed(ctx, r.Leaving(readRecords(ctx, request.Private, diagnostics)))
	report(failures, diagnostics)
	writePending(ctx, &response.State, response.Private, doomed, diagnostics)
}

func (r *cleanupResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	if request.Plan.Raw.IsNull() {
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	own := readRecords(ctx, request.Private, diagnostics)
	writeRecords(ctx, response.Private, r.Leaving(own), diagnostics)
	isDue := r.applying || len(own) > 0 || r.IsHolding()
	if !isDue {
		// Without a refresh, only the groups' plans have told of it.
		doomed, failures := r.Doomed(ctx, r.Leaving(nil))
		report(failures, diagnostics)
		isDue = len(doomed) > 0
	}
	if isDue {
		diagnostics.Append(response.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
	}
}

func (r *cleanupResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	response.State.Raw = request.Plan.Raw
	left, failures := r.Sweep(ctx, nil, false)
	report(failures, &response.Diagnostics)
	writePending(ctx, &response.State, response.Private, left, &response.Diagnostics)
}

func (r *cleanupResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	response.State.Raw = request.Plan.Raw
	left, failures := r.Sweep(ctx, readRecords(ctx, request.Private, &response.Diagnostics), false)
	report(failures, &response.Diagnostics)
	writePending(ctx, &response.State, response.Private, left, &response.Diagnostics)
}

func (r *cleanupResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	own := readRecords(ctx, request.Private, &response.Diagnostics)
	if !isDestroy(ctx, request.Private) {
		r.PassOn(own)
		return
	}
	left, failures := r.Sweep(ctx, own, true)
	report(failures, &response.Diagnostics)
	if failures != nil {
		writePending(ctx, &response.State, response.Private, left, &response.Diagnostics)
	}
}
