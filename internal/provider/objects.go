package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// objectsResource is fluxstack_objects: one group of the objects in the provider's file.
type objectsResource struct{ configured }

type objectsModel struct {
	Name   string       `tfsdk:"name"`
	Inputs types.Object `tfsdk:"inputs"`
	Views  types.Map    `tfsdk:"objects"`
	Hidden types.Map    `tfsdk:"hidden_values"`
	Status types.String `tfsdk:"status"`
}

// hiddenText is all that state says of a hidden value. A plan shows a change of one as unknown.
const hiddenText = "(hidden)"

func (*objectsResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":          schema.StringAttribute{Required: true},
		"inputs":        schema.ObjectAttribute{Required: true, WriteOnly: true, AttributeTypes: inputTypes},
		"objects":       schema.MapAttribute{Computed: true, ElementType: types.StringType},
		"hidden_values": schema.MapAttribute{Computed: true, ElementType: types.StringType},
		"status":        schema.StringAttribute{Computed: true},
	}
}

func groupName(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (name string) {
	diags.Append(config.GetAttribute(ctx, path.Root("name"), &name)...)
	return name
}

func readState(
	ctx context.Context, from tfsdk.State, hidden private, diags *diag.Diagnostics,
) (objectsModel, reconcile.State) {
	var model objectsModel
	state := reconcile.State{Views: map[string]string{}, Records: readRecords(ctx, hidden, diags)}
	if !from.Raw.IsNull() {
		diags.Append(from.Get(ctx, &model)...)
	}
	for key, text := range model.Views.Elements() {
		state.Views[key] = text.(types.String).ValueString()
	}
	return model, state
}

func writeState(
	ctx context.Context, to *tfsdk.State, hidden private, name string, state reconcile.State, diags *diag.Diagnostics,
) {
	views, names := map[string]attr.Value{}, map[string]bool{}
	for key, text := range state.Views {
		views[key] = types.StringValue(text)
	}
	for _, name := range state.Hidden() {
		names[name] = false
	}
	diags.Append(to.Set(ctx, objectsModel{
		Name: name, Inputs: types.ObjectNull(inputTypes), Views: types.MapValueMust(types.StringType, views),
		Hidden: hiddenValues(names), Status: types.StringValue(state.Records.Status()),
	})...)
	writeRecords(ctx, hidden, state.Records, diags)
}

// hiddenValues takes whether each value changes, and nil for unknown names.
func hiddenValues(changes map[string]bool) types.Map {
	switch {
	case changes == nil:
		return types.MapUnknown(types.StringType)
	case len(changes) == 0:
		return types.MapNull(types.StringType)
	}
	values := map[string]attr.Value{}
	for name, changed := range changes {
		values[name] = types.StringValue(hiddenText)
		if changed {
			values[name] = types.StringUnknown()
		}
	}
	return types.MapValueMust(types.StringType, values)
}

func (r *objectsResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, prior := readState(ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	state, failures := r.Refresh(ctx, model.Name, prior)
	report(failures, diags)
	writeState(ctx, &resp.State, resp.Private, model.Name, state, diags)
}

func (r *objectsResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	model, prior := readState(ctx, req.State, req.Private, diags)
	if req.Plan.Raw.IsNull() {
		report(r.RefuseHandover(ctx, prior.Records), diags)
		markDestroy(ctx, resp.Private, diags)
		return
	}
	name, inputs := groupName(ctx, req.Config, diags), readInputs(ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	if prior.Records == nil {
		// Terraform passes a tainted resource's private state to its refresh, and that of its plan to Delete.
		prior.Records = r.Carried(name)
	}
	writeRecords(ctx, resp.Private, prior.Records, diags)
	outline, failures := r.plan(ctx, name, prior, inputs)
	report(failures, diags)
	for _, warning := range outline.Warnings {
		diags.AddWarning(subject(warning)+": "+warning.Err.Error(), "")
	}
	views := map[string]attr.Value{}
	for key, text := range outline.Views {
		views[key] = types.StringUnknown()
		if text != nil {
			views[key] = types.StringValue(*text)
		}
	}
	planned := objectsModel{
		Name: name, Inputs: types.ObjectNull(inputTypes), Views: types.MapValueMust(types.StringType, views),
		Hidden: hiddenValues(outline.Hidden), Status: model.Status,
	}
	// Were the second plan of an apply empty, Terraform would skip a change that only the cluster shows.
	if r.applying || outline.Changes {
		planned.Status = types.StringUnknown()
	}
	if len(outline.Lacking) > 0 {
		planned.Status = types.StringValue(reconcile.LackingStatus(outline.Lacking))
	}
	diags.Append(resp.Plan.Set(ctx, planned)...)
}

func (r *objectsResource) plan(
	ctx context.Context, name string, prior reconcile.State, inputs reconcile.Inputs,
) (reconcile.Outline, []reconcile.Failure) {
	if r.applying {
		return r.Outline(name, prior, inputs)
	}
	return r.Plan(ctx, name, prior, inputs)
}

func (r *objectsResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	name, inputs := groupName(ctx, req.Config, diags), readInputs(ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	state, failures := r.Apply(ctx, name, reconcile.State{Records: r.Carried(name)}, inputs)
	report(failures, diags)
	if len(state.Records) > 0 {
		writeState(ctx, &resp.State, resp.Private, name, state, diags)
	}
}

func (r *objectsResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	name, inputs := groupName(ctx, req.Config, diags), readInputs(ctx, req.Config, diags)
	_, prior := readState(ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	state, failures := r.Apply(ctx, name, prior, inputs)
	report(failures, diags)
	writeState(ctx, &resp.State, resp.Private, name, state, diags)
}

func (r *objectsResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	model, prior := readState(ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	if !isDestroy(ctx, req.Private) {
		r.Carry(model.Name, prior.Records)
		return
	}
	left, failures := r.Destroy(ctx, model.Name, prior)
	report(failures, diags)
	if failures != nil {
		writeState(ctx, &resp.State, resp.Private, model.Name, left, diags)
	}
}
