// Package provider is the Terraform provider of engine native. It speaks Terraform's protocol, and leaves the
// work to package reconcile.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

type fluxstack struct{}

// run is what the resources of one configured provider share.
type run struct {
	*reconcile.Session
	// applying is true in an apply, where Terraform plans each change once more.
	applying bool
}

func (fluxstack) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = wire.Name
}

func (fluxstack) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &inventoryResource{named("inventory")} },
		func() resource.Resource { return &objectsResource{named("objects")} },
		func() resource.Resource { return &beforeRelease{named("before_release")} },
		func() resource.Resource { return &afterRelease{named("after_release")} },
		func() resource.Resource { return &cleanupResource{named("cleanup")} },
		func() resource.Resource { return &publicKeyResource{named("public_key")} },
		func() resource.Resource { return &adoptionResource{named("flux_adoption")} },
	}
}

func (fluxstack) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (fluxstack) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	optional, sensitive := schema.StringAttribute{Optional: true}, schema.StringAttribute{Optional: true, Sensitive: true}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"objects_file":   schema.StringAttribute{Required: true},
		"objects_sha256": schema.StringAttribute{Required: true},
		"applying":       schema.BoolAttribute{Required: true},

		"config_path":            optional,
		"config_paths":           schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"kubeconfig_variable":    optional,
		"config_context":         optional,
		"host":                   optional,
		"token":                  sensitive,
		"cluster_ca_certificate": optional,
		"client_certificate":     optional,
		"client_key":             sensitive,
		"tls_server_name":        optional,
		"proxy_url":              optional,
		"insecure":               schema.BoolAttribute{Optional: true},
		"exec": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"api_version": schema.StringAttribute{Required: true},
			"command":     schema.StringAttribute{Required: true},
			"args":        schema.ListAttribute{Optional: true, ElementType: types.StringType},
			"env":         schema.MapAttribute{Optional: true, ElementType: types.StringType},
		}},
	}
}

func (fluxstack) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var given settings
	resp.Diagnostics.Append(req.Config.Get(ctx, &given)...)
	if resp.Diagnostics.HasError() {
		return
	}
	file, err := readFile(given.File, given.Digest)
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the stack's objects", err.Error())
		return
	}
	if err := given.checkKubeconfigVariable(); err != nil {
		resp.Diagnostics.AddError("KUBECONFIG has changed since synthesis", err.Error())
		return
	}
	var connection *api.Connection
	if req.Config.Raw.IsFullyKnown() {
		connection = given.connection()
	}
	resp.ResourceData = &run{Session: reconcile.NewSession(file, connection), applying: given.Applying}
}

func readFile(path, digest string) (*wire.File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if wire.Digest(content) != digest {
		return nil, fmt.Errorf("%s has changed since this plan was made; synthesize and plan again", path)
	}
	file := &wire.File{}
	return file, json.Unmarshal(content, file)
}
