package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestWrongTypesAreNamedByPathAndNeverQuoted(t *testing.T) {
	testkit.Equal(t, faults(t, "{apiVersion: v1, kind: Secret, data: {a: hunter2!}}"), "data.a is not valid base64")
	for spec, want := range map[string]string{
		"{hostPID: 'true'}":                           "spec.hostPID must be true or false, not a string",
		"{priority: 4294967296}":                      "spec.priority is too large for its 32 bits",
		"{containers: {}}":                            "spec.containers must be a list, not a map",
		"{containers: [{imag: a}]}":                   "unknown field spec.containers[0].imag; did you mean image?",
		"{overhead: {cpu: lots}}":                     "spec.overhead.cpu is not a valid Quantity",
		"{hostname: null, volumes: [{emptyDir: {}}]}": "",
	} {
		testkit.Equal(t, faults(t, "{apiVersion: v1, kind: Pod, spec: "+spec+"}"), want)
	}
}
