// Package deploykey makes an SSH key that lives only in a Kubernetes Secret, and registers its public half
// with GitLab or GitHub. The private key is never in state, a saved plan, an output or a file.
package deploykey

import (
	"cmp"
	"errors"

	"github.com/aws/constructs-go/constructs/v10"
	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// DeployKey is a Secret with the keys identity, identity.pub and known_hosts, as Flux reads them.
type DeployKey struct {
	kit.Construct
	constructs.IConstruct
	// SecretName is the name of the Secret.
	SecretName string
	// KnownHosts is the text of the Secret's known_hosts.
	KnownHosts string
	// Fingerprint stands for text that changes whenever the key does, and tells nothing of it.
	Fingerprint string
	publicKey   expr.Expr
}

// New adds a deploy key.
func New(scope constructs.Construct, id string, config Config) (*DeployKey, error) {
	key := &DeployKey{SecretName: cmp.Or(config.SecretName, id)}
	spec := kit.Spec{
		Kind: "deploykey", Config: &config,
		Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides,
	}
	if err := kit.Build(key, scope, id, spec, func(b *kit.Builder) { key.declare(b, config) }); err != nil {
		return nil, err
	}
	return key, nil
}

func (k *DeployKey) declare(b *kit.Builder, config Config) {
	secret := kube.Secret.Named(cmp.Or(config.Namespace, kube.DefaultNamespace), k.SecretName)
	b.Problems.Add("namespace", kube.CheckNamespace(secret.Namespace))
	b.Problems.Add("secretName", kube.CheckName(secret.Name))
	problem.OneOf(&b.Problems, "algorithm", config.Algorithm, Ed25519, ECDSA, RSA)
	problem.OneOf(&b.Problems, "register", config.Register, GitLab, GitHub, None)
	repository, err := giturl.Parse(config.URL)
	if err == nil && repository.Scheme != "ssh" {
		err = errors.New("must be an SSH URL for a deploy key to work")
	}
	if err != nil {
		b.Problems.Add("url", err)
		return
	}
	k.KnownHosts = knownHosts(b, config.KnownHosts, repository.SSHAddress())
	if config.PrivateKey.IsZero() {
		k.generate(b, config, secret, repository)
	} else {
		k.adopt(b, config, secret)
	}
}

// PublicKey returns a token for the public key in OpenSSH's format, or "" for a key of your own.
func (k *DeployKey) PublicKey() string {
	if k.publicKey == "" {
		return ""
	}
	return kit.Token(k, k.publicKey)
}

var keyBlocks = map[Algorithm]tf.PrivateKey{
	Ed25519: {Algorithm: "ED25519"},
	ECDSA:   {Algorithm: "ECDSA", Curve: "P384"},
	RSA:     {Algorithm: "RSA", Bits: 4096},
}

func (k *DeployKey) generate(b *kit.Builder, config Config, id kube.ID, repository giturl.URL) {
	secret, rotation := k.addSecret(b, config, id)
	// Taking the uid makes the public key follow the Secret that is really there, however the last apply ended.
	uid := secret.Ref("metadata[0].uid")
	reader, publicKey := addReader(b, id, uid, secret)
	k.publicKey = publicKey
	k.Fingerprint = uid
	b.AddOutput(kube.Slug(b.Cluster.Name+"_"+id.Key().Namespace+"_"+id.Name, '_')+"_public_key", tf.Output{
		Value: k.publicKey.Text(), Description: "Deploy key for " + repository.String(),
	})
	title := cmp.Or(config.Title, "fluxstack "+b.StackName+"/"+b.Cluster.Name)
	title += " " + expr.Ref("substr(%s, 0, 8)", expr.Quote(uid))
	// Even with unregister this declares the provider, which Terraform needs in order to remove the key.
	block := registration(b, config, repository, title, k.publicKey.Text())
	if config.ExpiresInDays != 0 {
		expire(b, config.ExpiresInDays, rotation, block)
	}
	if block == nil || config.Unregister {
		return
	}
	if isLeavingNative(b) {
		// The new reader's key is unknown in the plan. A new Secret still replaces the registration, by its title.
		ignoreChanges(block, "key")
	}
	if config.ExpiresInDays != 0 {
		b.RequireProvider("gitlab", gitLabWithExpiry)
	}
	b.AddResource(id.Label(b.Cluster.Name), block, reader)
}

// addSecret declares a Secret with a new key in it, and the resource whose replacement makes another.
func (k *DeployKey) addSecret(b *kit.Builder, config Config, id kube.ID) (secret, rotation *tf.Resource) {
	label, algorithm := id.Label(b.Cluster.Name), cmp.Or(config.Algorithm, Ed25519)
	pair := b.AddResource(label, new(keyBlocks[algorithm]))
	pair.Mode = tf.Ephemeral
	// The values can only be written whole, so new host keys mean a new key too.
	rotation = b.AddResource(label, &tf.Trigger{TriggersReplace: map[string]string{
		"rotation": config.Rotation, "algorithm": string(algorithm), "known_hosts": expr.Digest(k.KnownHosts, 12),
	}})
	secret = b.AddResource(label, &tf.Secret{
		Meta: tf.Meta{Lifecycle: &tf.Lifecycle{
			ReplaceTriggeredBy: []string{rotation.Address()},
			// Flux v1 keeps its sync marker here.
			IgnoreChanges: []string{"metadata[0].annotations"},
		}},
		Metadata: tf.Metadata{Name: id.Name, Namespace: id.Namespace, Labels: secretLabels(b)},
		Text: map[string]string{
			"identity":     pair.Ref("private_key_openssh"),
			"identity.pub": pair.Ref("public_key_openssh"),
			"known_hosts":  k.KnownHosts,
		},
		TextRevision: 1,
	}, pair, rotation)
	b.AddObject(apply.Object{Object: kube.Object{ID: id}, Resource: secret})
	return secret, rotation
}

// secretLabels keeps Flux from the key. An annotation would never reach a Secret that exists, as those are ignored.
func secretLabels(b *kit.Builder) map[string]string {
	if b.Cluster.Engine != apply.Native {
		return nil
	}
	return map[string]string{kube.FluxMark: kube.FluxMarkValue}
}

// adopt puts the user's own key in the Secret.
func (k *DeployKey) adopt(b *kit.Builder, config Config, id kube.ID) {
	const reason = "has no effect with privateKey, which is used as it is and never registered"
	b.Refuse(reason, config.forHost())
	b.Refuse(reason, map[string]bool{
		"register": config.Register != "" && config.Register != None, "algorithm": config.Algorithm != "",
		"rotation": config.Rotation != "", "expiresInDays": config.ExpiresInDays != 0,
	})
	private := secretvalue.PEM(b, "privateKey", config.PrivateKey)
	if private.Content != nil {
		var locked *ssh.PassphraseMissingError
		if _, err := ssh.ParseRawPrivateKey(private.Content); errors.As(err, &locked) {
			b.Problems.Field("privateKey", "has a passphrase; remove it with `ssh-keygen -p`")
		} else if err != nil {
			b.Problems.Field("privateKey", "is not a private key in PEM or OpenSSH format")
		}
	}
	// A key cannot be guessed from its hash, so plans may show that.
	k.Fingerprint = expr.Digest(private.Base64, 12)
	if expr.Deferred(k.Fingerprint) {
		k.Fingerprint = expr.Ref("nonsensitive(sensitive(%s))", expr.Quote(k.Fingerprint))
	}
	data := map[string]any{"identity": private.Base64, "known_hosts": expr.Base64(k.KnownHosts)}
	b.AddObject(apply.Secret(id, data))
}
