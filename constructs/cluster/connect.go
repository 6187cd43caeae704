package cluster

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/value"
)

const (
	execAPIVersion = "client.authentication.k8s.io/v1beta1"

	emptyKubeconfig = "apiVersion: v1\nkind: Config\n"
	// A token file, unlike a token, is read again when the kubelet renews it.
	inClusterKubeconfig = emptyKubeconfig + `clusters:
- name: in-cluster
  cluster: {server: "https://kubernetes.default.svc", certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt}
users:
- name: in-cluster
  user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}
contexts:
- name: in-cluster
  context: {cluster: in-cluster, user: in-cluster}
`
)

// connect reports false when the config leaves the connection to the user's own providers.
func connect(b *kit.Builder, name string, config Config) (tf.Connection, bool) {
	presets := b.Problems.AtMostOne("", map[string]bool{
		"gke": config.GKE != nil, "eks": config.EKS != nil, "aks": config.AKS != nil,
	})
	byKubeconfig := config.Kubeconfig != "" || config.Context != "" || config.CurrentContext
	byHost := config.Host != "" || presets > 0
	ways := b.Problems.AtMostOne("", map[string]bool{
		"a kubeconfig": byKubeconfig, "a host": byHost, "inCluster": config.InCluster,
	})
	needsHost := config.hasLogin() || !config.CA.IsZero() || config.ServerName != "" || config.ProxyURL != ""
	if needsHost && !byHost {
		b.Problems.Field("host", "is required with ca, token, certificates, exec, serverName or proxyURL")
	}
	switch {
	case byHost:
		return connectToHost(b, name, config), true
	case config.InCluster:
		kubeconfig := b.AddFile("in-cluster.kubeconfig", []byte(inClusterKubeconfig))
		return tf.Connection{Kubeconfig: kubeconfig, Context: "in-cluster"}, true
	case ways == 0 && len(config.Providers) > 0:
		return tf.Connection{}, false
	}
	contexts := b.Problems.AtMostOne("", map[string]bool{
		"context": config.Context != "", "currentContext": config.CurrentContext,
	})
	if contexts == 0 {
		b.Problems.Field("context", "is required, so that a stack cannot reach the wrong cluster; "+
			"`kubectl config get-contexts` lists them, or set currentContext: true")
	}
	return connectByKubeconfig(b, config), true
}

func (c Config) hasLogin() bool { return !c.Token.IsZero() || c.Certificates != nil || c.Exec != nil }

func connectToHost(b *kit.Builder, name string, config Config) tf.Connection {
	connection := tf.Connection{
		// An empty file stands where the providers would otherwise look for the developer's own.
		Kubeconfig: b.AddFile("empty.kubeconfig", []byte(emptyKubeconfig)),
		Host:       config.Host, ServerName: config.ServerName, ProxyURL: config.ProxyURL,
		CA:    pem(b, "ca", config.CA),
		Token: secretvalue.Credential(b, "token", config.Token),
	}
	b.Problems.AtMostOne("", map[string]bool{
		"token": !config.Token.IsZero(), "certificates": config.Certificates != nil, "exec": config.Exec != nil,
	})
	if certificates := config.Certificates; certificates != nil {
		if certificates.Certificate.IsZero() || certificates.Key.IsZero() {
			b.Problems.Field("certificates", "needs both a certificate and a key")
		}
		secretvalue.Credential(b, "certificates.key", value.Text(certificates.Key.Text))
		connection.ClientCertificate = pem(b, "certificates.certificate", certificates.Certificate)
		connection.ClientKey = pem(b, "certificates.key", certificates.Key)
	}
	if exec := config.Exec; exec != nil {
		b.Problems.Required("exec.command", exec.Command)
		version := cmp.Or(exec.APIVersion, execAPIVersion)
		connection.Exec = &tf.Exec{APIVersion: version, Command: exec.Command, Args: exec.Args, Env: exec.Env}
		if strings.Contains(exec.Command, "/") {
			connection.Exec.Command = b.TerraformPath(exec.Command)
		}
	}
	preset := preset{Builder: b, label: name + "_cluster", connection: &connection, needsLogin: !config.hasLogin()}
	switch {
	case config.GKE != nil:
		preset.gke(config.GKE)
	case config.EKS != nil:
		preset.eks(config.EKS)
	case config.AKS != nil:
		preset.aks(config.AKS)
	case preset.needsLogin:
		b.Problems.Field("host", "needs a token, certificates or exec")
	}
	connection.Host = withScheme(connection.Host)
	return connection
}

// withScheme completes a bare address, such as GKE's endpoint.
func withScheme(host string) string {
	if expr.Deferred(host) {
		return expr.Ref(`strcontains(%s, "://") ? %[1]s : format("https://%%s", %[1]s)`, "("+expr.Quote(host)+")")
	}
	if !strings.Contains(host, "://") {
		return "https://" + host
	}
	return host
}

// pem takes PEM as it is, and decodes the base64 in which kubeconfigs and clouds hand it out.
func pem(b *kit.Builder, field string, v value.Value) string {
	resolved := secretvalue.Text(b, field, v)
	if v.File != "" && !blankOrPEM(decoded(string(resolved.Content))) {
		b.Problems.Field(field, "%s is neither PEM nor PEM in base64", v.File)
	}
	if expr.Deferred(resolved.Text) {
		return decodedIfBase64(resolved.Text)
	}
	text := decoded(resolved.Text)
	if !blankOrPEM(text) {
		b.Problems.Field(field, "is neither PEM nor PEM in base64; for a path, write {file: PATH}")
	}
	return text
}

func blankOrPEM(text string) bool { return text == "" || strings.Contains(text, "-----BEGIN ") }

func decoded(text string) string {
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(plain)
	}
	return text
}

func decodedIfBase64(text string) string {
	return expr.Ref("try(base64decode(%s), %[1]s)", expr.Quote(text))
}
