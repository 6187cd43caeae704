package provider

import (
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fluxstack/fluxstack/internal/provider/api"
)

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
			ClientCertificateData: []byte(s.ClientCertificate.ValueString()),
			ClientKeyData:         []byte(s.ClientKey.ValueString()),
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
		APIVersion: p.APIVersion.ValueString(), Command: p.Command.ValueString(),
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
	for _, arg := range p.Args {
		config.Args = append(config.Args, arg.ValueString())
	}
	for name, value := range p.Env {
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: value.ValueString()})
	}
	return config
}
