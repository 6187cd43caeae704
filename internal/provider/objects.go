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

func (*objectsResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_objects"
}

func (*objectsResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"name":          schema.StringAttribute{Required: true},
		"inputs":        schema.ObjectAttribute{Required: true, WriteOnly: true, AttributeTypes: inputTypes},
		"objects":       schema.MapAttribute{Computed: true, ElementType: types.StringType},
		"hidden_values": schema.MapAttribute{Computed: true, ElementType: types.StringType},
		"status":        schema.StringAttribute{Computed: true},
	}
}

func groupName(ctx context.Context, config tfsdk.Config, diagnostics *diag.Diagnostics) (name string) {
	diagnostics.Append(config.GetAttribute(ctx, path.Root("name"), &name)...)
	return name
}

func readState(ctx context.Context, from tfsdk.State, hidden private, diagnostics *diag.Diagnostics) (objectsModel, reconcile.State) {
	var model objectsModel
	state := reconcile.State{Views: map[string]string{}, Records: readRecords(ctx, hidden, diagnostics)}
	if !from.Raw.IsNull() {
		diagnostics.Append(from.Get(ctx, &model)...)
	}
	for key, text := range model.Views.Elements() {
		state.Views[key] = text.(types.String).ValueString()
	}
	return model, state
}

func writeState(ctx context.Context, to *tfsdk.State, hidden private, name string, state reconcile.State, diagnostics *diag.Diagnostics) {
	views, names := map[string]attr.Value{}, map[string]bool{}
	for key, text := range state.Views {
		views[key] = types.StringValue(text)
	}
	for _, name := range state.Hidden() {
		names[name] = false
	}
	diagnostics.Append(to.Set(ctx, objectsModel{
		Name: name, Inputs: types.ObjectNull(inputTypes), Views: types.MapValueMust(types.StringType, views),
		Hidden: hiddenValues(names), Status: types.StringValue(state.Records.Status()),
	})...)
	writeRecords(ctx, hidden, state.Records, diagnostics)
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

func (r *objectsResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	model, prior := readState(ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	state, failures := r.Refresh(ctx, model.Name, prior)
	report(failures, diagnostics)
	writeState(ctx, &response.State, response.Private, model.Name, state, diagnostics)
}

func (r *objectsResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	model, prior := readState(ctx, request.State, request.Private, diagnostics)
	if request.Plan.Raw.IsNull() {
		report(r.RefuseHandover(ctx, prior.Records), diagnostics)
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	name, inputs := groupName(ctx, request.Config, diagnostics), readInputs(ctx, request.Config, diagnostics)
	if diagnostics.HasError() {
		return
	}
	if prior.Records == nil {
		// Terraform passes a tainted resource's private state to its refresh, and that of its plan to Delete.
		prior.Records = r.Carried(name)
	}
	writeRecords(ctx, response.Private, prior.Records, diagnostics)
	outline, failures := r.plan(ctx, name, prior, inputs)
	report(failures, diagnostics)
	for _, replaced := range outline.Replaced {
		diagnostics.AddWarning(subject(replaced)+": "+replaced.Err.Error(), "")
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
	diagnostics.Append(response.Plan.Set(ctx, planned)...)
}

func (r *objectsResource) plan(ctx context.Context, name string, prior reconcile.State, inputs reconcile.Inputs) (reconcile.Outline, []reconcile.Failure) {
	if r.applying {
		return r.Outline(name, prior, inputs)
	}
	return r.Plan(ctx, name, prior, inputs)
}

func (r *objectsResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	diagnostics := &response.Diagnostics
	name, inputs := groupName(ctx, request.Config, diagnostics), readInputs(ctx, request.Config, diagnostics)
	if diagnostics.HasError() {
		return
	}
	state, failures := r.Apply(ctx, name, reconcile.State{Records: r.Carried(name)}, inputs)
	report(failures, diagnostics)
	if len(state.Records) > 0 {
		writeState(ctx, &response.State, response.Private, name, state, diagnostics)
	}
}

func (r *objectsResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	diagnostics := &response.Diagnostics
	name, inputs := groupName(ctx, request.Config, diagnostics), readInputs(ctx, request.Config, diagnostics)
	_, prior := readState(ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	state, failures := r.Apply(ctx, name, prior, inputs)
	report(failures, diagnostics)
	writeState(ctx, &response.State, response.Private, name, state, diagnostics)
}

func (r *objectsResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	diagnostics := &response.Diagnostics
	model, prior := readState(ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	if !isDestroy(ctx, request.Private) {
		r.Carry(model.Name, prior.Records)
		return
	}
	left, failures := r.Destroy(ctx, model.Name, prior)
	report(failures, diagnostics)
	if failures != nil {
		writeState(ctx, &response.State, response.Private, model.Name, left, diagnostics)
	}
}
