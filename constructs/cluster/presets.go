package cluster

import (
	"cmp"
	"regexp"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// The application IDs that AKS's API servers, and the client through which people log in, have in every tenant.
const (
	aksServerID = "6dae42f8-4368-4678-94ff-3960e28e3630"
	aksClientID = "80faf920-1908-4b52-b5ef-a8e7bedfc67a"
)

var gkeDNSEndpoint = regexp.MustCompile(`\.gke\.goog(:443)?/?$`)

// applyPreset fills in what the config left out. Tokens are ephemeral, so they stay out of state, and a
// saved plan gets a fresh one when it is applied.
func applyPreset(b *kit.Builder, name string, config Config, connection *tf.Connection, needsLogin bool) {
	read := func(mode tf.Mode, block tf.Block) *tf.Resource {
		r := b.AddResource(name+"_cluster", block)
		r.Mode = mode
		return r
	}
	lookUp := func(block tf.Block, caAttribute string) {
		found := read(tf.Data, block)
		connection.Host = found.Ref("endpoint")
		connection.CA = cmp.Or(connection.CA, expr.Ref("base64decode(%s)", found.Attribute(caAttribute)))
	}
	plugin := func(command string, args ...string) {
		connection.Exec = &tf.Exec{APIVersion: execAPIVersion, Command: command, Args: args}
	}
	switch gke, eks := config.GKE, config.EKS; {
	case gke != nil:
		if connection.Host == "" {
			b.Problems.Required("gke.name", gke.Name)
			b.Problems.Required("gke.location", gke.Location)
			lookUp(&tf.GKECluster{Name: gke.Name, Location: gke.Location, Project: gke.Project}, "master_auth[0].cluster_ca_certificate")
		}
		connection.CA = gkeAuthority(connection.Host, connection.CA)
		if needsLogin && gke.UseToken {
			connection.Token = read(tf.Ephemeral, &tf.GoogleLogin{}).Ref("access_token")
		} else if needsLogin {
			plugin("gke-gcloud-auth-plugin")
		}
	case eks != nil:
		b.Problems.Required("eks.name", eks.Name)
		b.Problems.Required("eks.region", eks.Region)
		account := func() tf.Meta {
			return tf.Meta{Provider: b.AddProvider(tf.Provider{Alias: name + "_cluster", Config: eks.provider()})}
		}
		if connection.Host == "" {
			lookUp(&tf.EKSCluster{Meta: account(), Name: eks.Name}, "certificate_authority[0].data")
		}
		if needsLogin && eks.UseToken {
			connection.Token = read(tf.Ephemeral, &tf.EKSLogin{Meta: account(), Name: eks.Name}).Ref("token")
		} else if needsLogin {
			plugin("aws", eks.pluginArgs()...)
		}
	case config.AKS != nil:
		// The azurerm data source would copy the cluster's admin credentials into state.
		if config.Host == "" || config.CA.IsZero() {
			b.Problems.Field("aks", "needs host and ca; `az aks get-credentials --file -` prints both")
		}
		if needsLogin {
			plugin("kubelogin", config.AKS.pluginArgs()...)
		}
	}
}

// gkeAuthority drops the cluster's CA for a DNS endpoint, whose certificate is a public one.
func gkeAuthority(host, ca string) string {
	switch {
	case ca != "" && expr.Deferred(host):
		return expr.Value("can(regex(%s, %s)) ? null : %s", expr.Quote(gkeDNSEndpoint.String()), expr.Quote(host), expr.Quote(ca))
	case gkeDNSEndpoint.MatchString(host):
		return ""
	}
	return ca
}

func (aks *AKS) pluginArgs() []string {
	args := []string{"get-token", "--login", cmp.Or(aks.Login, "azurecli"), "--server-id", aksServerID}
	client := aks.ClientID
	if aks.Login == "devicecode" || aks.Login == "interactive" {
		client = cmp.Or(client, aksClientID)
	}
	if client != "" {
		args = append(args, "--client-id", client)
	}
	if aks.TenantID != "" {
		args = append(args, "--tenant-id", aks.TenantID)
	}
	return args
}

func (eks *EKS) provider() tf.AWSProvider {
	provider := tf.AWSProvider{Region: eks.Region, Profile: eks.Profile}
	if eks.RoleARN != "" {
		provider.Role = &tf.AWSRole{ARN: eks.RoleARN}
	}
	return provider
}

func (eks *EKS) pluginArgs() []string {
	args := []string{"eks", "get-token", "--cluster-name", eks.Name, "--region", eks.Region, "--output", "json"}
	if eks.Profile != "" {
		args = append(args, "--profile", eks.Profile)
	}
	if eks.RoleARN != "" {
		args = append(args, "--role-arn", eks.RoleARN)
	}
	return args
}
