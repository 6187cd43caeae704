package provider

import (
	"context"
	"encoding/base64"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// environment is the ephemeral fluxstack_environment. It reads variables for a release's secret values, which must pass
// through Terraform to reach the helm provider.
type environment struct{}

type environmentModel struct {
	Names []string `tfsdk:"names"`
	// Values are in base64, since Terraform normalizes text. One that is unset is empty.
	Values types.Map `tfsdk:"values"`
}

func (fluxstack) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return environment{} }}
}

func (environment) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = wire.Name + "_environment"
}

func (environment) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"names":  schema.ListAttribute{Required: true, ElementType: types.StringType},
		"values": schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType},
	}
}

func (environment) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model environmentModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	values := map[string]attr.Value{}
	for _, name := range model.Names {
		values[name] = types.StringValue(base64.StdEncoding.EncodeToString([]byte(os.Getenv(name))))
	}
	model.Values = types.MapValueMust(types.StringType, values)
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}
