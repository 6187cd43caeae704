package secret

import (
	"cmp"
	"crypto/tls"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/value"
)

func (e *entries) addTyped(config Config) {
	e.Problems.AtMostOne("", map[string]bool{
		"registries": config.Registries != nil, "tls": config.TLS != nil,
		"basicAuth": config.BasicAuth != nil, "ssh": config.SSH != nil,
	})
	var typed corev1.SecretType
	switch {
	case config.Registries != nil:
		typed = corev1.SecretTypeDockerConfigJson
		e.addRegistries(config.Registries)
	case config.TLS != nil:
		typed = corev1.SecretTypeTLS
		e.addTLS(config.TLS)
	case config.BasicAuth != nil:
		typed = corev1.SecretTypeBasicAuth
		username, password := e.login("basicAuth", *config.BasicAuth)
		e.addValue("basicAuth", corev1.BasicAuthUsernameKey, value.Text(username))
		e.addValue("basicAuth", corev1.BasicAuthPasswordKey, value.Text(password))
	case config.SSH != nil:
		typed = corev1.SecretTypeSSHAuth
		e.addSSH(config.SSH)
	}
	e.secretType = cmp.Or(config.Type, string(typed))
}

func (e *entries) addSSH(identity *SSH) {
	key := secretvalue.PEM(e.Builder, "ssh.privateKey", e.required("ssh.privateKey", identity.PrivateKey))
	e.add("ssh.privateKey", corev1.SSHAuthPrivateKey, key)
	if !identity.KnownHosts.IsZero() {
		e.add("ssh.knownHosts", "known_hosts", secretvalue.Text(e.Builder, "ssh.knownHosts", identity.KnownHosts))
	}
}

func (e *entries) required(field string, v value.Value) value.Value {
	if v.IsZero() {
		e.Problems.Field(field, "is required")
	}
	return v
}

func (e *entries) login(field string, login Login) (username, password string) {
	return secretvalue.Line(e.Builder, field+".username", e.required(field+".username", login.Username)),
		secretvalue.Line(e.Builder, field+".password", e.required(field+".password", login.Password))
}

func (e *entries) addTLS(pair *TLS) {
	certificate := secretvalue.PEM(e.Builder, "tls.certificate", e.required("tls.certificate", pair.Certificate))
	key := secretvalue.PEM(e.Builder, "tls.key", e.required("tls.key", pair.Key))
	if len(certificate.Content) > 0 && len(key.Content) > 0 {
		_, err := tls.X509KeyPair(certificate.Content, key.Content)
		e.Problems.Add("tls", err)
	}
	e.add("tls.certificate", corev1.TLSCertKey, certificate)
	e.add("tls.key", corev1.TLSPrivateKeyKey, key)
	if !pair.CA.IsZero() {
		e.add("tls.ca", "ca.crt", secretvalue.PEM(e.Builder, "tls.ca", pair.CA))
	}
}
