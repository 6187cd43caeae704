package kube

import (
	"encoding/base64"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

var requiredKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
	corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
}

// CheckSecretType finds what the server would refuse in a Secret of a type, given its values: nil for one that
// is not known yet. A new type replaces the Secret, so by then the old one would be gone.
//
// A fault's path is its key, or nothing if the key is missing.
func CheckSecretType(name string, values map[string][]byte) (faults []Fault) {
	secretType := corev1.SecretType(name)
	has := func(key string) bool { _, present := values[key]; return present }
	hasLogin := has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey)
	if secretType == corev1.SecretTypeBasicAuth && !hasLogin {
		return []Fault{{Message: name + " needs the key username or password"}}
	}
	for _, key := range requiredKeys[secretType] {
		holdsJSON := key == corev1.DockerConfigJsonKey || key == corev1.DockerConfigKey
		if !has(key) {
			faults = append(faults, Fault{Message: fmt.Sprintf("%s needs the key %s", name, key)})
		} else if holdsJSON && values[key] != nil && !json.Valid(values[key]) {
			const message = "must be JSON in UTF-8, with no byte order mark and no extra base64"
			faults = append(faults, Fault{Path: []string{key}, Message: message})
		}
	}
	return faults
}

// checkSecretType passes over a Secret with no keys, which may add to one that another manager fills.
func (c *typeChecker) checkSecretType(o *Object) {
	values, fields := map[string][]byte{}, map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		for key, text := range o.Body.StringMap(field) {
			if expr.Deferred(key) {
				return
			}
			fields[key] = field
			switch {
			case expr.Deferred(text):
				values[key] = nil
			case field == "data":
				values[key], _ = base64.StdEncoding.DecodeString(text) // bad base64 is a fault of its own
			default:
				values[key] = []byte(expr.Plain(text))
			}
		}
	}
	if len(values) == 0 {
		return
	}
	for _, fault := range CheckSecretType(o.Body.String("type"), values) {
		c.path = []string{"type"}
		if fault.Path != nil {
			c.path = []string{fields[fault.Path[0]], fault.Path[0]}
		}
		c.fail(false, "%s %s", c.where(), fault.Message)
	}
	c.path = nil
}
