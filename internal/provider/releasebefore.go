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

// beforeReleaseResource is fluxstack_before_release, which prepares each install and upgrade of a helm_release.
type beforeReleaseResource struct{ configured }

type beforeReleaseModel struct {
	Release   string        `tfsdk:"release"`
	Inputs    types.Object  `tfsdk:"inputs"`
	Settings  types.Dynamic `tfsdk:"settings"`
	Revision  types.Int64   `tfsdk:"revision"`
	Installed types.Bool    `tfsdk:"installed"`
	Hidden    types.Map     `tfsdk:"secret_values"`
	Status    types.String  `tfsdk:"status"`
}

func (*beforeReleaseResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_before_release"
}

func (*beforeReleaseResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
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
func readConfig(ctx context.Context, config tfsdk.Config, diagnostics *diag.Diagnostics) (model beforeReleaseModel, inputs reconcile.ReleaseInputs) {
	diagnostics.Append(config.Get(ctx, &model)...)
	inputs.Inputs = readInputs(ctx, config, diagnostics)
	settings, err := model.Settings.ToTerraformValue(ctx)
	if err != nil {
		diagnostics.AddError("Cannot read the release's settings", err.Error())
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

func storePreparation(ctx context.Context, to *tfsdk.State, hidden private, model beforeReleaseModel, now reconcile.Preparation, diagnostics *diag.Diagnostics) {
	model.Revision, model.Installed, model.Status = revisionValue(now.Revision), types.BoolValue(now.Installed), statusOf(now.Due)
	diagnostics.Append(to.Set(ctx, model)...)
	writeRelease(ctx, hidden, now, diagnostics)
}

func (r *beforeReleaseResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	diagnostics := &response.Diagnostics
	var model beforeReleaseModel
	diagnostics.Append(request.State.Get(ctx, &model)...)
	was := readRelease[reconcile.Preparation](ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	now, failures := r.RefreshPreparation(ctx, model.Release, *was)
	report(failures, diagnostics)
	storePreparation(ctx, &response.State, response.Private, model, now, diagnostics)
}

func (r *beforeReleaseResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	diagnostics := &response.Diagnostics
	if request.Plan.Raw.IsNull() {
		markDestroy(ctx, response.Private, diagnostics)
		return
	}
	planned, inputs := readConfig(ctx, request.Config, diagnostics)
	was := readRelease[reconcile.Preparation](ctx, request.State, request.Private, diagnostics)
	if diagnostics.HasError() {
		return
	}
	// An update always upgrades, and the apply makes the checks again.
	intent := reconcile.Intent{Upgrades: true}
	if !r.applying || was == nil {
		var failures []reconcile.Failure
		intent, failures = r.PlanRelease(ctx, planned.Release, was, inputs)
		report(failures, diagnostics)
	}
	if was != nil && !intent.Upgrades {
		response.Plan.Raw = request.State.Raw
		return
	}
	planned.Revision, planned.Installed, planned.Status = types.Int64Unknown(), types.BoolUnknown(), types.StringUnknown()
	if !intent.Upgrades {
		planned.Revision = revisionValue(r.FirstRevision(planned.Release))
	}
	if was != nil {
		planned.Hidden = secretValues(inputs, intent.StaleSecrets)
	}
	diagnostics.Append(response.Plan.Set(ctx, planned)...)
}

func (r *beforeReleaseResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	var planned beforeReleaseModel
	response.Diagnostics.Append(request.Plan.Get(ctx, &planned)...)
	r.prepare(ctx, request.Config, nil, planned.Revision.IsUnknown(), &response.State, response.Private, &response.Diagnostics)
}

func (r *beforeReleaseResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	was := readRelease[reconcile.Preparation](ctx, request.State, request.Private, &response.Diagnostics)
	r.prepare(ctx, request.Config, was, true, &response.State, response.Private, &response.Diagnostics)
}

// prepare leaves the state as it was if it fails, so that the next plan has the same change.
func (r *beforeReleaseResource) prepare(ctx context.Context, config tfsdk.Config, was *reconcile.Preparation, upgrades bool, to *tfsdk.State, hidden private, diagnostics *diag.Diagnostics) {
	model, inputs := readConfig(ctx, config, diagnostics)
	if diagnostics.HasError() {
		return
	}
	now, failures := r.PrepareRelease(ctx, model.Release, was, inputs, upgrades)
	report(failures, diagnostics)
	if failures == nil {
		storePreparation(ctx, to, hidden, model, now, diagnostics)
	}
}

func (r *beforeReleaseResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	if !isDestroy(ctx, request.Private) {
		return
	}
	diagnostics := &response.Diagnostics
	was := readRelease[reconcile.Preparation](ctx, request.State, request.Private, diagnostics)
	report(r.Disown(ctx, releaseIn(ctx, request.State, diagnostics), *was), diagnostics)
}
