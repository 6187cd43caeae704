package secret

import (
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// Config describes a Secret. Its sources add up, and a key may come from only one of them.
type Config struct {
	// Cluster is where the Secret goes. A Rancher secret needs none.
	Cluster *cluster.Cluster `json:"-"`
	// Name defaults to the construct's id.
	Name string `json:"name"`
	// Namespace defaults to "default" or, for a Rancher project, all of its namespaces.
	Namespace string `json:"namespace"`
	// Namespaces each get a copy of the Secret, with the same values. Set it in place of namespace.
	Namespaces []string `json:"namespaces"`
	// Description becomes the annotation kubernetes.io/description, or Rancher's description.
	Description string `json:"description"`
	// Labels go on the Secret.
	Labels map[string]string `json:"labels"`
	// Annotations go on the Secret.
	Annotations map[string]string `json:"annotations"`
	// Type defaults to that of the typed form in use, or Opaque.
	Type string `json:"type"`
	// Immutable Secrets are replaced when a value changes.
	Immutable bool `json:"immutable"`

	// Data maps keys to values. Never encode them.
	Data map[string]value.Value `json:"data"`
	// Pairs is the same as a list.
	Pairs []Pair `json:"pairs"`
	// Folder gives a key for each file in it, hidden ones aside.
	Folder string `json:"folder"`
	// EnvFile is the path of a .env file. Nothing in it is expanded.
	EnvFile string `json:"envFile"`
	// SOPSFile is the path of a YAML, JSON or dotenv file that SOPS encrypted, and gives a key for each of its entries.
	// The program sops decrypts it when Terraform runs.
	SOPSFile string `json:"sopsFile"`
	// MapVariable names a sensitive map(string) variable that gives keys and values at apply time.
	MapVariable string `json:"mapVariable"`
	// AllowEmpty lets values of the map variable be empty. By default that fails the plan.
	AllowEmpty bool `json:"allowEmpty"`

	// Registries makes an image pull secret, from logins by registry host.
	Registries map[string]Login `json:"registries"`
	// TLS makes a TLS secret.
	TLS *TLS `json:"tls"`
	// BasicAuth makes a basic-auth secret.
	BasicAuth *Login `json:"basicAuth"`
	// SSH makes an ssh-auth secret.
	SSH *SSH `json:"ssh"`

	// RancherWithValuesInState makes the Secret through Rancher's API, whose provider keeps values in state.
	RancherWithValuesInState *Rancher `json:"rancherWithValuesInState"`
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// DependsOn comes before the Secret. Its Namespace does so anyway.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Pair is a key and its value.
type Pair struct {
	// Key may appear once.
	Key string `json:"key"`
	// Value is as under data.
	Value value.Value `json:"value"`
}

// Login is a user and a password. The newline that ends a file is no part of either.
type Login struct {
	// Username is the account.
	Username value.Value `json:"username"`
	// Password is its password or token.
	Password value.Value `json:"password"`
}

// TLS is a certificate and its key.
type TLS struct {
	// Certificate is the chain, in PEM.
	Certificate value.Value `json:"certificate"`
	// Key is the private key, in PEM.
	Key value.Value `json:"key"`
	// CA becomes ca.crt, if set.
	CA value.Value `json:"ca"`
}

// SSH is an SSH identity.
type SSH struct {
	// PrivateKey becomes ssh-privatekey.
	PrivateKey value.Value `json:"privateKey"`
	// KnownHosts becomes known_hosts, if set.
	KnownHosts value.Value `json:"knownHosts"`
}

// Rancher is a Rancher server, and one project or cluster on it.
type Rancher struct {
	// ProjectID, such as c-abcde:p-fghij, selects rancher2_secret.
	ProjectID string `json:"projectID"`
	// ClusterID selects rancher2_secret_v2.
	ClusterID string `json:"clusterID"`
	// APIURL is the server. Without it, the stack's own rancher2 provider, or RANCHER_URL, is used.
	APIURL string `json:"apiURL"`
	// Token is an API key. The default is RANCHER_TOKEN_KEY.
	Token value.Value `json:"token"`
	// CA is the server's certificate authority. The default is the system's.
	CA value.Value `json:"ca"`
}
