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

func (*inventoryResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_inventory"
}

func (*inventoryResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":      schema.StringAttribute{Computed: true},
		"cluster": schema.StringAttribute{Computed: true},
		"status":  schema.StringAttribute{Computed: true},
	}
}

func readInventory(ctx context.Context, from tfsdk.State, hidden private, diagnostics *diag.Diagnostics) reconcile.Inventory {
	var model inventoryModel
	diagnostics.Append(from.Get(ctx, &model)...)
	inventory := reconcile.Inventory{Mark: model.Mark.ValueString(), Cluster: model.Cluster.ValueString(), Listed: readRecords(ctx, hidden, diagnostics)}
	keys, problems := hidden.GetKey(ctx, deployKeysKey)
	diagnostics.Append(problems...)
	if keys != nil {
		succeeded(json.Unmarshal(keys, &inventory.DeployKeys), diagnostics)
	}
	return inventory
}

// store adds to an inventory what is declared now.
func (r *inventoryResource) store(ctx context.Context, to *tfsdk.State, hidden private, inventory reconcile.Inventory, diagnostics *diag.Diagnostics) {
	diagnostics.Append(to.Set(ctx, inventoryModel{
		Mark: types.StringValue(inventory.Mark), Cluster: types.StringValue(inventory.Cluster), Status: types.StringValue(reconcile.Ready),
	})...)
	writeRecords(ctx, hidden, r.Listed(inventory.Listed, inventory.Mark), diagnostics)
	keys, _ := json.Marshal(inventory.DeployKeys) // strings only
	diagnostics.Append(hidden.SetKey(ctx, deployKeysKey, keys)...)
}

// succeeded reports an error that concerns no one object, if there is one.
func succeeded(err error, diagnostics *diag.Diagnostics) bool {
	if err != nil {
		report([]reconcile.Failure{{Err: err}}, diagnostics)
	}
	return !diagnostics.HasError()
}

func (r *inventoryResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	inventory := readInventory(ctx, request.State, request.Private, diagnostics)
	if r.CanConnect() {
		cluster, isSame, err := r.Admit(ctx, inventory)
		// Only an update moves to another cluster.
		if !succeeded(err, diagnostics) || !isSame {
			return
		}
		inventory.Cluster, inventory.DeployKeys = cluster, r.DeployKeys()
	}
	listed, failures := r.RefreshInventory(ctx, inventory.Listed, inventory.Mark)
	report(failures, diagnostics)
	inventory.Listed = listed
	r.store(ctx, &response.State, response.Private, inventory, diagnostics)
}

// ModifyPlan plans an update for another cluster, for one that is not known yet, and where there was no refresh.
func (r *inventoryResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	if request.State.Raw.IsNull() {
		return
	}
	inventory := readInventory(ctx, request.State, request.Private, diagnostics)
	isDue := r.applying || !r.CanConnect() || r.changesCluster(ctx, inventory, diagnostics) || !r.IsListed(inventory.Listed)
	if request.Plan.Raw.IsNull() {
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	writeRecords(ctx, response.Private, inventory.Listed, diagnostics)
	if isDue || r.HasOffers(ctx, inventory.Listed) {
		diagnostics.Append(response.Plan.SetAttribute(ctx, statusPath, types.StringUnknown())...)
		diagnostics.Append(response.Plan.SetAttribute(ctx, clusterPath, types.StringUnknown())...)
	}
}

func (r *inventoryResource) changesCluster(ctx context.Context, inventory reconcile.Inventory, diagnostics *diag.Diagnostics) bool {
	cluster, isSame, err := r.Admit(ctx, inventory)
	if succeeded(err, diagnostics) && !isSame {
		diagnostics.AddWarning("This is not the cluster that the stack was applied to",
			"That is expected if it was made afresh. If the former cluster still exists, its objects stay, and state forgets them.")
	}
	return cluster != inventory.Cluster
}

func (r *inventoryResource) Create(ctx context.Context, _ resource.CreateRequest, response *resource.CreateResponse) {
	cluster, err := r.Identify(ctx)
	if !succeeded(err, &response.Diagnostics) {
		return
	}
	inventory := reconcile.Inventory{Mark: r.NewMark(), Cluster: cluster, Listed: r.Carried(inventoryKey), DeployKeys: r.DeployKeys()}
	// A replaced inventory keeps the mark that its objects have.
	for _, entry := range inventory.Listed {
		inventory.Mark = entry.Owners.Stack
	}
	r.store(ctx, &response.State, response.Private, inventory, &response.Diagnostics)
}

func (r *inventoryResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	diagnostics := &response.Diagnostics
	inventory := readInventory(ctx, request.State, request.Private, diagnostics)
	// This waits as long as a cluster that was just made may take to answer.
	_, err := r.Identify(ctx)
	if err == nil {
		inventory.Cluster, _, err = r.Admit(ctx, inventory)
	}
	if succeeded(err, diagnostics) {
		report(r.OfferLeaving(ctx, inventory.Listed), diagnostics)
		inventory.DeployKeys = r.DeployKeys()
		r.store(ctx, &response.State, response.Private, inventory, diagnostics)
	}
}

// Delete comes after that of every group, and takes what none of them knew of.
func (r *inventoryResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	diagnostics := &response.Diagnostics
	inventory := readInventory(ctx, request.State, request.Private, diagnostics)
	if !isDestroy(ctx, request.Private) {
		r.Carry(inventoryKey, inventory.Listed)
		return
	}
	if _, isSame, err := r.Recognize(ctx, inventory); succeeded(err, diagnostics) && isSame {
		_, failures := r.Sweep(ctx, inventory.Listed, true)
		report(failures, diagnostics)
	}
}
