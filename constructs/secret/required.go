package secret

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

var requiredKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
	corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
}

// checkType refuses what the server would. A new type replaces the Secret, so by then the old one would be gone.
func (e *entries) checkType() {
	secretType := corev1.SecretType(e.secretType)
	lacks := func(key string) bool { return e.fields[key] == "" && e.variable == "" }
	if secretType == corev1.SecretTypeBasicAuth && lacks(corev1.BasicAuthUsernameKey) && lacks(corev1.BasicAuthPasswordKey) {
		e.Problems.Field("type", "%s needs the key username or password", secretType)
	}
	for _, key := range requiredKeys[secretType] {
		holdsJSON := key == corev1.DockerConfigJsonKey || key == corev1.DockerConfigKey
		if lacks(key) {
			e.Problems.Field("type", "%s needs the key %s", secretType, key)
		} else if content := e.contents[key]; holdsJSON && content != nil && !json.Valid(content) {
			e.Problems.Field(e.fields[key], "must be JSON in UTF-8, with no byte order mark and not in base64; or use registries")
		}
	}
}
