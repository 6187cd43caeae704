package provider

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// publicKeyResource is fluxstack_public_key, which reads the public half of a deploy key from its Secret.
// A data source would be put off whenever the Secret has any change, and the registered key then replaced.
type publicKeyResource struct{ configured }

type publicKeyModel struct {
	Namespace string       `tfsdk:"namespace"`
	Name      string       `tfsdk:"name"`
	UID       types.String `tfsdk:"uid"`
	Key       types.String `tfsdk:"public_key"`
}

func (*publicKeyResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"namespace":  schema.StringAttribute{Required: true},
		"name":       schema.StringAttribute{Required: true},
		"uid":        schema.StringAttribute{Required: true},
		"public_key": schema.StringAttribute{Computed: true},
	}
}

// ModifyPlan reads the key of a Secret that stays, so that the key on the Git host stays too.
func (r *publicKeyResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || !req.Config.Raw.IsFullyKnown() || !r.CanConnect() {
		return
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, r.withKey(ctx, req.Plan, &resp.Diagnostics))...)
}

func (r *publicKeyResource) withKey(ctx context.Context, plan tfsdk.Plan, diags *diag.Diagnostics) (model publicKeyModel) {
	diags.Append(plan.Get(ctx, &model)...)
	if !model.Key.IsUnknown() {
		return model
	}
	ref := api.Ref{ID: kube.Secret.Named(model.Namespace, model.Name), APIVersion: "v1"}
	key, err := r.lookUp(ctx, ref, model.UID.ValueString())
	if err != nil {
		diags.AddError(ref.String()+": "+err.Error(), "")
	}
	model.Key = types.StringValue(key)
	return model
}

func (r *publicKeyResource) lookUp(ctx context.Context, ref api.Ref, uid string) (string, error) {
	client, err := r.Client()
	if err != nil {
		return "", err
	}
	secret, err := api.Retry(ctx, time.Minute, api.IsPassing, func() (*api.Object, error) { return client.Get(ctx, ref) })
	if err != nil {
		return "", err
	}
	if secret == nil || string(secret.GetUID()) != uid {
		return "", errors.New("the deploy key's Secret was just replaced; apply again")
	}
	key, err := base64.StdEncoding.DecodeString(kube.Map(secret.Object).String("data", "identity.pub"))
	return strings.TrimSpace(string(key)), err
}

func (r *publicKeyResource) store(ctx context.Context, plan tfsdk.Plan, to *tfsdk.State, diags *diag.Diagnostics) {
	model := r.withKey(ctx, plan, diags)
	if !diags.HasError() {
		diags.Append(to.Set(ctx, model)...)
	}
}

func (r *publicKeyResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.store(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *publicKeyResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.store(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

// Read has nothing to do: a new key comes with a new Secret, and so with a new uid.
func (*publicKeyResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Delete has nothing to do: the resource makes nothing.
func (*publicKeyResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
