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
		e.addLine("basicAuth.username", corev1.BasicAuthUsernameKey, config.BasicAuth.Username)
		e.addLine("basicAuth.password", corev1.BasicAuthPasswordKey, config.BasicAuth.Password)
	case config.SSH != nil:
		typed = corev1.SecretTypeSSHAuth
		e.addSSH(config.SSH)
	}
	e.secretType = cmp.Or(config.Type, string(typed))
}

func (e *entries) addLine(field, key string, v value.Value) {
	if !secretvalue.IsSupplied(v) {
		v = value.Text(secretvalue.Line(e.Builder, field, e.required(field, v)))
	}
	e.addValue(field, key, v)
}

func (e *entries) addSSH(identity *SSH) {
	key := e.resolveOrEnv("ssh.privateKey", e.required("ssh.privateKey", identity.PrivateKey), secretvalue.PEM)
	e.add("ssh.privateKey", corev1.SSHAuthPrivateKey, key)
	if !identity.KnownHosts.IsZero() {
		e.add("ssh.knownHosts", "known_hosts", e.resolveOrEnv("ssh.knownHosts", identity.KnownHosts, secretvalue.Text))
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
	certificate := e.resolveOrEnv("tls.certificate", e.required("tls.certificate", pair.Certificate), secretvalue.PEM)
	key := e.resolveOrEnv("tls.key", e.required("tls.key", pair.Key), secretvalue.PEM)
	if len(certificate.Content) > 0 && len(key.Content) > 0 {
		_, err := tls.X509KeyPair(certificate.Content, key.Content)
		e.Problems.Add("tls", err)
	}
	e.add("tls.certificate", corev1.TLSCertKey, certificate)
	e.add("tls.key", corev1.TLSPrivateKeyKey, key)
	if !pair.CA.IsZero() {
		e.add("tls.ca", "ca.crt", e.resolveOrEnv("tls.ca", pair.CA, secretvalue.PEM))
	}
}
