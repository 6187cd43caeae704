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

// preset fills in what a cloud's config leaves out of a connection. Tokens are ephemeral, so they stay out of state,
// and a saved plan gets a fresh one when it is applied.
type preset struct {
	*kit.Builder
	label      string
	connection *tf.Connection
	// needsLogin is false when the config has a login of its own.
	needsLogin bool
}

const besideLogin = "has no effect, as token, certificates or exec logs in; keep one"

func (p preset) gke(gke *GKE) {
	if p.connection.Host == "" {
		p.Problems.Required("gke.name", gke.Name)
		p.Problems.Required("gke.location", gke.Location)
		cluster := &tf.GKECluster{Name: gke.Name, Location: gke.Location, Project: gke.Project}
		p.lookUp(cluster, "master_auth[0].cluster_ca_certificate")
	} else {
		p.Refuse("has no effect, as a cluster with a host is not looked up; keep one", map[string]bool{
			"gke.name": gke.Name != "", "gke.location": gke.Location != "", "gke.project": gke.Project != "",
		})
	}
	p.connection.CA = gkeAuthority(p.connection.Host, p.connection.CA)
	switch {
	case !p.needsLogin:
		p.Refuse(besideLogin, map[string]bool{"gke.useToken": gke.UseToken})
	case gke.UseToken:
		p.connection.Token = p.read(tf.Ephemeral, &tf.GoogleLogin{}).Ref("access_token")
	default:
		p.plugin("gke-gcloud-auth-plugin")
	}
}

func (p preset) eks(eks *EKS) {
	p.Problems.Required("eks.name", eks.Name)
	p.Problems.Required("eks.region", eks.Region)
	account := func() tf.Meta {
		return tf.Meta{Provider: p.AddProvider(tf.Provider{Alias: p.label, Config: eks.provider()})}
	}
	hasHost := p.connection.Host != ""
	if !hasHost {
		p.lookUp(&tf.EKSCluster{Meta: account(), Name: eks.Name}, "certificate_authority[0].data")
	}
	switch {
	case !p.needsLogin:
		p.Refuse(besideLogin, map[string]bool{"eks": hasHost, "eks.useToken": eks.UseToken})
	case eks.UseToken:
		p.connection.Token = p.read(tf.Ephemeral, &tf.EKSLogin{Meta: account(), Name: eks.Name}).Ref("token")
	default:
		p.plugin("aws", eks.pluginArgs()...)
	}
}

func (p preset) aks(aks *AKS) {
	// The azurerm data source would copy the cluster's admin credentials into state.
	if p.connection.Host == "" || p.connection.CA == "" {
		p.Problems.Field("aks", "needs host and ca; `az aks get-credentials --file -` prints both")
	}
	if p.needsLogin {
		p.plugin("kubelogin", aks.pluginArgs()...)
		return
	}
	p.Refuse(besideLogin, map[string]bool{
		"aks.login": aks.Login != "", "aks.tenantID": aks.TenantID != "", "aks.clientID": aks.ClientID != "",
	})
}

func (p preset) read(mode tf.Mode, block tf.Block) *tf.Resource {
	r := p.AddResource(p.label, block)
	r.Mode = mode
	return r
}

func (p preset) lookUp(block tf.Block, caAttribute string) {
	found := p.read(tf.Data, block)
	p.connection.Host = found.Ref("endpoint")
	p.connection.CA = cmp.Or(p.connection.CA, expr.Ref("base64decode(%s)", found.Attribute(caAttribute)))
}

func (p preset) plugin(command string, args ...string) {
	p.connection.Exec = &tf.Exec{APIVersion: execAPIVersion, Command: command, Args: args}
}

// gkeAuthority drops the cluster's CA for a DNS endpoint, whose certificate is a public one.
func gkeAuthority(host, ca string) string {
	switch {
	case ca != "" && expr.Deferred(host):
		pattern := expr.Quote(gkeDNSEndpoint.String())
		return expr.Value("can(regex(%s, %s)) ? null : %s", pattern, expr.Quote(host), expr.Quote(ca))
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
