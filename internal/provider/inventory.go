package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// inventoryResource is fluxstack_inventory, which comes first in a cluster, and checks that it is the right one.
// A refresh keeps its list, so it stays out of plans.
type inventoryResource struct{ configured }

type inventoryModel struct {
	Mark    types.String `tfsdk:"id"`
	Cluster types.String `tfsdk:"cluster"`
	Status  types.String `tfsdk:"status"`
}

var clusterPath = path.Root("cluster")

const (
	// inventoryKey carries the list through a replacement. No group has this name.
	inventoryKey = ""
	// deployKeysKey is a key of private state.
	deployKeysKey = "deployKeys"
)

func (*inventoryResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":      schema.StringAttribute{Computed: true},
		"cluster": schema.StringAttribute{Computed: true},
		"status":  schema.StringAttribute{Computed: true},
	}
}

func readInventory(ctx context.Context, from tfsdk.State, hidden private, diags *diag.Diagnostics) reconcile.Inventory {
	var model inventoryModel
	diags.Append(from.Get(ctx, &model)...)
	inventory := reconcile.Inventory{Mark: model.Mark.ValueString(), Cluster: model.Cluster.ValueString()}
	inventory.Listed = readRecords(ctx, hidden, diags)
	keys, problems := hidden.GetKey(ctx, deployKeysKey)
	diags.Append(problems...)
	if keys != nil {
		reportError(json.Unmarshal(keys, &inventory.DeployKeys), diags)
	}
	return inventory
}

// store adds to an inventory what is declared now.
func (r *inventoryResource) store(
	ctx context.Context, to *tfsdk.State, hidden private, inventory reconcile.Inventory, diags *diag.Diagnostics,
) {
	diags.Append(to.Set(ctx, inventoryModel{
		Mark: types.StringValue(inventory.Mark), Cluster: types.StringValue(inventory.Cluster),
		Status: types.StringValue(reconcile.Ready),
	})...)
	writeRecords(ctx, hidden, r.Listed(inventory.Listed, inventory.Mark), diags)
	keys, _ := json.Marshal(inventory.DeployKeys) // strings only
	diags.Append(hidden.SetKey(ctx, deployKeysKey, keys)...)
}

func (r *inventoryResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	inventory := readInventory(ctx, req.State, req.Private, diags)
	if r.CanConnect() {
		cluster, isSame, err := r.Admit(ctx, inventory)
		reportError(err, diags)
		// Only an update moves to another cluster.
		if diags.HasError() || !isSame {
			return
		}
		inventory.Cluster, inventory.DeployKeys = cluster, r.DeployKeys()
	}
	listed, failures := r.RefreshInventory(ctx, inventory.Listed, inventory.Mark)
	report(failures, diags)
	inventory.Listed = listed
	r.store(ctx, &resp.State, resp.Private, inventory, diags)
}

// ModifyPlan plans an update for another cluster, for one that is not known yet, and where there was no refresh.
func (r *inventoryResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.State.Raw.IsNull() {
		return
	}
	inventory := readInventory(ctx, req.State, req.Private, diags)
	isDue := r.applying || !r.CanConnect()
	if !isDue {
		cluster := r.admit(ctx, inventory, diags)
		isDue = cluster != inventory.Cluster || !r.IsListed(inventory.Listed)
	}
	if req.Plan.Raw.IsNull() {
		markDestroy(ctx, resp.Private, diags)
		return
	}
	writeRecords(ctx, resp.Private, inventory.Listed, diags)
	if isDue || r.HasOffers(ctx, inventory.Listed) {
		diags.Append(resp.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
		diags.Append(resp.Plan.SetAttribute(ctx, clusterPath, types.StringUnknown())...)
	}
}

// admit returns the cluster to remember, and warns if it is another.
func (r *inventoryResource) admit(ctx context.Context, inventory reconcile.Inventory, diags *diag.Diagnostics) string {
	cluster, isSame, err := r.Admit(ctx, inventory)
	reportError(err, diags)
	if !diags.HasError() && !isSame {
		diags.AddWarning("This is not the cluster that the stack was applied to",
			"That is expected if it was made afresh. "+
				"If the former cluster still exists, its objects stay, and state forgets them.")
	}
	return cluster
}

func (r *inventoryResource) Create(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
	cluster, err := r.Identify(ctx)
	if err != nil {
		reportError(err, &resp.Diagnostics)
		return
	}
	inventory := reconcile.Inventory{Mark: r.NewMark(), Cluster: cluster, DeployKeys: r.DeployKeys()}
	inventory.Listed = r.Carried(inventoryKey)
	// A replaced inventory keeps the mark that its objects have.
	for _, entry := range inventory.Listed {
		inventory.Mark = entry.Owners.Stack
	}
	r.store(ctx, &resp.State, resp.Private, inventory, &resp.Diagnostics)
}

func (r *inventoryResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	inventory := readInventory(ctx, req.State, req.Private, diags)
	// This waits as long as a cluster that was just made may take to answer.
	_, err := r.Identify(ctx)
	if err == nil {
		inventory.Cluster, _, err = r.Admit(ctx, inventory)
	}
	reportError(err, diags)
	if !diags.HasError() {
		report(r.OfferLeaving(ctx, inventory.Listed), diags)
		inventory.DeployKeys = r.DeployKeys()
		r.store(ctx, &resp.State, resp.Private, inventory, diags)
	}
}

// Delete comes after that of every group, and takes what none of them knew of.
func (r *inventoryResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	inventory := readInventory(ctx, req.State, req.Private, diags)
	if !isDestroy(ctx, req.Private) {
		r.Carry(inventoryKey, inventory.Listed)
		return
	}
	_, isSame, err := r.Recognize(ctx, inventory)
	reportError(err, diags)
	if !diags.HasError() && isSame {
		_, failures := r.Sweep(ctx, inventory.Listed, true)
		report(failures, diags)
	}
}
