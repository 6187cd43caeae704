// Package provider is the Terraform provider of engine native. It compares, applies, waits and deletes.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/fluxstack/fluxstack/internal/native"
)

// Serve answers Terraform until it hangs up.
func Serve() error {
	create := func() provider.Provider { return fluxstack{} }
	return providerserver.Serve(context.Background(), create, providerserver.ServeOpts{Address: "registry.terraform.io/" + native.Source})
}

type fluxstack struct{}

func (fluxstack) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = native.Name
}
func (fluxstack) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (fluxstack) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (fluxstack) Resources(context.Context) []func() resource.Resource                              { return nil }
func (fluxstack) DataSources(context.Context) []func() datasource.DataSource                        { return nil }
