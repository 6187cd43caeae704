package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestASecretsKeysMustFitItsType(t *testing.T) {
	for fields, want := range map[string]string{
		"tls, stringData: {tls.crt: a}":                           "type kubernetes.io/tls needs the key tls.key",
		"basic-auth, stringData: {user: a}":                       "type kubernetes.io/basic-auth needs the key username or password",
		"dockerconfigjson, stringData: {.dockerconfigjson: e30=}": "stringData..dockerconfigjson must be JSON in UTF-8, with no byte order mark and no extra base64",
		"dockerconfigjson, data: {.dockerconfigjson: e30=}":       "",
		"tls, data: {tls.crt: ''}, stringData: {tls.key: a}":      "",
		"tls": "",
	} {
		testkit.Equal(t, faults(t, "{apiVersion: v1, kind: Secret, type: kubernetes.io/"+fields+"}"), want)
	}
}
