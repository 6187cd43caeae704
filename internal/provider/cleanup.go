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

func (*cleanupResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		// The groups, so that the cleanup runs when one of them goes.
		"after":  schema.ListAttribute{Required: true, ElementType: types.StringType},
		"status": schema.StringAttribute{Computed: true},
	}
}

func writePending(ctx context.Context, to *tfsdk.State, hidden private, pending reconcile.Records, diags *diag.Diagnostics) {
	diags.Append(to.SetAttribute(ctx, statusPath, reconcile.Pending(pending))...)
	writeRecords(ctx, hidden, pending, diags)
}

// Read takes the records of a group that is about to go, so that an apply that fails in between loses none.
func (r *cleanupResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	doomed, failures := r.Doomed(ctx, r.Leaving(readRecords(ctx, req.Private, diags)))
	report(failures, diags)
	writePending(ctx, &resp.State, resp.Private, doomed, diags)
}

func (r *cleanupResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		markDestroy(ctx, resp.Private, diags)
		return
	}
	own := readRecords(ctx, req.Private, diags)
	writeRecords(ctx, resp.Private, r.Leaving(own), diags)
	isDue := r.applying || len(own) > 0 || r.IsHolding()
	if !isDue {
		// Without a refresh, only the groups' plans have told of it.
		doomed, failures := r.Doomed(ctx, r.Leaving(nil))
		report(failures, diags)
		isDue = len(doomed) > 0
	}
	if isDue {
		diags.Append(resp.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
	}
}

func (r *cleanupResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	left, failures := r.Sweep(ctx, nil, false)
	report(failures, &resp.Diagnostics)
	writePending(ctx, &resp.State, resp.Private, left, &resp.Diagnostics)
}

func (r *cleanupResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
	left, failures := r.Sweep(ctx, readRecords(ctx, req.Private, &resp.Diagnostics), false)
	report(failures, &resp.Diagnostics)
	writePending(ctx, &resp.State, resp.Private, left, &resp.Diagnostics)
}

func (r *cleanupResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	own := readRecords(ctx, req.Private, &resp.Diagnostics)
	if !isDestroy(ctx, req.Private) {
		r.PassOn(own)
		return
	}
	left, failures := r.Sweep(ctx, own, true)
	report(failures, &resp.Diagnostics)
	if failures != nil {
		writePending(ctx, &resp.State, resp.Private, left, &resp.Diagnostics)
	}
}
