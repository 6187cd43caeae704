package deploykey

import (
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// Algorithm is a type of key.
type Algorithm string

// The types of key.
const (
	Ed25519 Algorithm = "ed25519"
	// ECDSA uses the curve P-384.
	ECDSA Algorithm = "ecdsa"
	// RSA has 4096 bits.
	RSA Algorithm = "rsa"
)

// Registrar is the kind of Git host that is told of the key.
type Registrar string

// The kinds of Git host.
const (
	GitLab Registrar = "gitlab"
	GitHub Registrar = "github"
	// None leaves it to you to register the public key, which is an output of the stack.
	None Registrar = "none"
)

// Config describes a deploy key.
type Config struct {
	// Cluster is where the Secret goes.
	Cluster *cluster.Cluster `json:"-"`
	// URL is the repository's SSH clone URL. In Flux, leave it out, with Cluster and Namespace.
	URL string `json:"-"`
	// Namespace holds the Secret. The default is "default".
	Namespace string `json:"-"`
	// SecretName defaults to the construct's id or, in Flux, the repository's name.
	SecretName string `json:"secretName"`
	// Algorithm is ed25519, the default, ecdsa or rsa.
	Algorithm Algorithm `json:"algorithm"`
	// Rotation is any text. Changing it makes a new key.
	Rotation string `json:"rotation"`
	// ExpiresInDays has GitLab refuse each key after so many days. An apply makes a new key before half of them
	// have passed. By default a key does not expire.
	ExpiresInDays int `json:"expiresInDays"`
	// Register is gitlab, github or none. It is inferred for gitlab.com and github.com; other hosts must set it.
	Register Registrar `json:"register"`
	// Unregister removes the key from the host. Apply it once before you move to another host or login.
	Unregister bool `json:"unregister"`
	// APIURL is the host's API. The default is HTTPS on the repository's host.
	APIURL string `json:"apiURL"`
	// Token may manage the repository's deploy keys. The default is GITLAB_TOKEN or GITHUB_TOKEN.
	Token value.Value `json:"token"`
	// Push lets the key write to the repository. By default it can only read.
	Push bool `json:"push"`
	// Title starts the key's title on the host. The default names the stack and the cluster.
	Title string `json:"title"`
	// KnownHosts is where the host's keys come from. Those of gitlab.com and github.com are built in.
	KnownHosts KnownHosts `json:"knownHosts"`
	// PrivateKey is a key of your own, already registered, to use instead of a new one.
	PrivateKey value.Value `json:"privateKey"`
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// DependsOn comes before the Secret.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// KnownHosts is one source of a Git host's keys. Only the lines for the repository's host and port are used.
type KnownHosts struct {
	// Text is in the format of known_hosts.
	Text string `json:"text"`
	// File is the path of a known_hosts file.
	File string `json:"file"`
	// URL serves a known_hosts file. Its keys are pinned in fluxstack.lock.
	URL string `json:"url"`
	// Scan asks the host itself. Its keys are pinned in fluxstack.lock.
	Scan bool `json:"scan"`
}
