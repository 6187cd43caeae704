package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

// beforeRelease is fluxstack_before_release, which prepares each install and upgrade of a helm_release.
type beforeRelease struct{ configured }

type beforeReleaseModel struct {
	Release   string        `tfsdk:"release"`
	Inputs    types.Object  `tfsdk:"inputs"`
	Settings  types.Dynamic `tfsdk:"settings"`
	Revision  types.Int64   `tfsdk:"revision"`
	Installed types.Bool    `tfsdk:"installed"`
	Hidden    types.Map     `tfsdk:"secret_values"`
	Status    types.String  `tfsdk:"status"`
}

func (*beforeRelease) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"release":       schema.StringAttribute{Required: true},
		"inputs":        schema.ObjectAttribute{Required: true, WriteOnly: true, AttributeTypes: inputTypes},
		"settings":      schema.DynamicAttribute{Required: true, WriteOnly: true},
		"revision":      schema.Int64Attribute{Computed: true},
		"installed":     schema.BoolAttribute{Computed: true},
		"secret_values": schema.MapAttribute{Computed: true, ElementType: types.StringType},
		"status":        schema.StringAttribute{Computed: true},
	}
}

// readConfig returns the model as state has it, without its write-only values.
func readConfig(
	ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics,
) (model beforeReleaseModel, inputs reconcile.ReleaseInputs) {
	diags.Append(config.Get(ctx, &model)...)
	inputs.Inputs = readInputs(ctx, config, diags)
	settings, err := model.Settings.ToTerraformValue(ctx)
	if err != nil {
		diags.AddError("Cannot read the release's settings", err.Error())
	} else if settings.IsFullyKnown() {
		inputs.Settings, _ = plain(settings).(map[string]any)
	}
	model.Inputs, model.Settings = types.ObjectNull(inputTypes), types.DynamicNull()
	model.Hidden = secretValues(inputs, nil)
	return model, inputs
}

// plain turns a known value into decoded data. Numbers come as text.
func plain(value tftypes.Value) any {
	var fields map[string]tftypes.Value
	var items []tftypes.Value
	var text string
	var flag bool
	switch {
	case value.IsNull():
		return nil
	case value.As(&text) == nil:
		return text
	case value.As(&flag) == nil:
		return flag
	case value.As(&items) == nil:
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = plain(item)
		}
		return list
	case value.As(&fields) == nil:
		object := map[string]any{}
		for name, field := range fields {
			object[name] = plain(field)
		}
		return object
	}
	return value.String()
}

func secretValues(inputs reconcile.ReleaseInputs, stale []string) types.Map {
	changes := map[string]bool{}
	for _, name := range inputs.SecretNames() {
		changes[name] = slices.Contains(stale, name)
	}
	return hiddenValues(changes)
}

// revisionValue is null for 0, as the helm provider takes only revisions from 1.
func revisionValue(revision int64) types.Int64 {
	if revision == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(revision)
}

func storePreparation(
	ctx context.Context, to *tfsdk.State, hidden private,
	model beforeReleaseModel, now reconcile.Preparation, diags *diag.Diagnostics,
) {
	model.Revision, model.Installed = revisionValue(now.Revision), types.BoolValue(now.Installed)
	model.Status = statusOf(now.Due)
	diags.Append(to.Set(ctx, model)...)
	writeRelease(ctx, hidden, now, diags)
}

func (r *beforeRelease) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var model beforeReleaseModel
	diags.Append(req.State.Get(ctx, &model)...)
	was := readRelease[reconcile.Preparation](ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	now, failures := r.RefreshPreparation(ctx, model.Release, *was)
	report(failures, diags)
	storePreparation(ctx, &resp.State, resp.Private, model, now, diags)
}

func (r *beforeRelease) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		markDestroy(ctx, resp.Private, diags)
		return
	}
	planned, inputs := readConfig(ctx, req.Config, diags)
	was := readRelease[reconcile.Preparation](ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}
	// An update always upgrades, and the apply makes the checks again.
	intent := reconcile.Intent{Upgrades: true}
	if !r.applying || was == nil {
		var failures []reconcile.Failure
		intent, failures = r.PlanRelease(ctx, planned.Release, was, inputs)
		report(failures, diags)
	}
	if was != nil && !intent.Upgrades {
		resp.Plan.Raw = req.State.Raw
		return
	}
	planned.Revision, planned.Installed, planned.Status = types.Int64Unknown(), types.BoolUnknown(), types.StringUnknown()
	if !intent.Upgrades {
		planned.Revision = revisionValue(r.FirstRevision(planned.Release))
	}
	if was != nil {
		planned.Hidden = secretValues(inputs, intent.StaleSecrets)
	}
	diags.Append(resp.Plan.Set(ctx, planned)...)
}

func (r *beforeRelease) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var planned beforeReleaseModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	r.prepare(ctx, req.Config, nil, planned.Revision.IsUnknown(), &resp.State, resp.Private, &resp.Diagnostics)
}

func (r *beforeRelease) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	was := readRelease[reconcile.Preparation](ctx, req.State, req.Private, &resp.Diagnostics)
	r.prepare(ctx, req.Config, was, true, &resp.State, resp.Private, &resp.Diagnostics)
}

// prepare leaves the state as it was if it fails, so that the next plan has the same change.
func (r *beforeRelease) prepare(
	ctx context.Context, config tfsdk.Config, was *reconcile.Preparation, upgrades bool,
	to *tfsdk.State, hidden private, diags *diag.Diagnostics,
) {
	model, inputs := readConfig(ctx, config, diags)
	if diags.HasError() {
		return
	}
	now, failures := r.PrepareRelease(ctx, model.Release, was, inputs, upgrades)
	report(failures, diags)
	if failures == nil {
		storePreparation(ctx, to, hidden, model, now, diags)
	}
}

func (r *beforeRelease) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if !isDestroy(ctx, req.Private) {
		return
	}
	diags := &resp.Diagnostics
	was := readRelease[reconcile.Preparation](ctx, req.State, req.Private, diags)
	report(r.Disown(ctx, releaseIn(ctx, req.State, diags), *was), diags)
}
