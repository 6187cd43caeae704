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
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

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

func (fluxstack) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = wire.Name
}

func (fluxstack) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &inventoryResource{} },
		func() resource.Resource { return &objectsResource{} },
		func() resource.Resource { return &beforeReleaseResource{} },
		func() resource.Resource { return &afterReleaseResource{} },
		func() resource.Resource { return &cleanupResource{} },
		func() resource.Resource { return &publicKeyResource{} },
		func() resource.Resource { return &adoptionResource{} },
	}
}

func (fluxstack) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (fluxstack) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	optional, sensitive := schema.StringAttribute{Optional: true}, schema.StringAttribute{Optional: true, Sensitive: true}
	response.Schema.Attributes = map[string]schema.Attribute{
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

type settings struct {
	File     string `tfsdk:"objects_file"`
	Digest   string `tfsdk:"objects_sha256"`
	Applying bool   `tfsdk:"applying"`

	Kubeconfig         types.String   `tfsdk:"config_path"`
	Kubeconfigs        []types.String `tfsdk:"config_paths"`
	KubeconfigVariable types.String   `tfsdk:"kubeconfig_variable"`
	Context            types.String   `tfsdk:"config_context"`
	Host               types.String   `tfsdk:"host"`
	Token              types.String   `tfsdk:"token"`
	CA                 types.String   `tfsdk:"cluster_ca_certificate"`
	ClientCertificate  types.String   `tfsdk:"client_certificate"`
	ClientKey          types.String   `tfsdk:"client_key"`
	ServerName         types.String   `tfsdk:"tls_server_name"`
	ProxyURL           types.String   `tfsdk:"proxy_url"`
	Insecure           types.Bool     `tfsdk:"insecure"`
	Exec               *plugin        `tfsdk:"exec"`
}

type plugin struct {
	APIVersion types.String            `tfsdk:"api_version"`
	Command    types.String            `tfsdk:"command"`
	Args       []types.String          `tfsdk:"args"`
	Env        map[string]types.String `tfsdk:"env"`
}

func (fluxstack) Configure(ctx context.Context, request provider.ConfigureRequest, response *provider.ConfigureResponse) {
	var given settings
	response.Diagnostics.Append(request.Config.Get(ctx, &given)...)
	if response.Diagnostics.HasError() {
		return
	}
	file, err := readFile(given.File, given.Digest)
	if err != nil {
		response.Diagnostics.AddError("Cannot read the stack's objects", err.Error())
		return
	}
	if err := given.checkKubeconfigVariable(); err != nil {
		response.Diagnostics.AddError("KUBECONFIG has changed since synthesis", err.Error())
		return
	}
	var connection *api.Connection
	if request.Config.Raw.IsFullyKnown() {
		connection = given.connection()
	}
	response.ResourceData = &run{Session: reconcile.NewSession(file, connection), applying: given.Applying}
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

// checkKubeconfigVariable keeps a run from going to another cluster than kubectl would in the same shell.
func (s settings) checkKubeconfigVariable() error {
	then, now := s.KubeconfigVariable.ValueString(), os.Getenv("KUBECONFIG")
	if s.KubeconfigVariable.IsNull() || now == "" || now == then {
		return nil
	}
	return fmt.Errorf("it was %q, and is %q now; synthesize again, or set the cluster's kubeconfig", then, now)
}

func (s settings) connection() *api.Connection {
	connection := &api.Connection{
		Kubeconfig: s.Kubeconfig.ValueString(), Context: s.Context.ValueString(),
		Server: clientcmdapi.Cluster{
			Server: s.Host.ValueString(), TLSServerName: s.ServerName.ValueString(), ProxyURL: s.ProxyURL.ValueString(),
			CertificateAuthorityData: []byte(s.CA.ValueString()), InsecureSkipTLSVerify: s.Insecure.ValueBool(),
		},
		User: clientcmdapi.AuthInfo{
			Token:                 s.Token.ValueString(),
			ClientCertificateData: []byte(s.ClientCertificate.ValueString()), ClientKeyData: []byte(s.ClientKey.ValueString()),
		},
	}
	for _, path := range s.Kubeconfigs {
		connection.Kubeconfigs = append(connection.Kubeconfigs, path.ValueString())
	}
	if s.Exec != nil {
		connection.User.Exec = s.Exec.config()
	}
	return connection
}

func (p plugin) config() *clientcmdapi.ExecConfig {
	config := &clientcmdapi.ExecConfig{
		APIVersion: p.APIVersion.ValueString(), Command: p.Command.ValueString(), InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
	for _, arg := range p.Args {
		config.Args = append(config.Args, arg.ValueString())
	}
	for name, value := range p.Env {
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: value.ValueString()})
	}
	return config
}
