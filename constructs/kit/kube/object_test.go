package kube_test

import (
	"fmt"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestChangesLeaveTheOriginalAlone(t *testing.T) {
	const text = "{status: {}, metadata: {name: a, uid: b}}"
	original := body(t, text)
	testkit.Equal(t, original.WithoutServerFields().With("c", "metadata", "labels", "k"),
		body(t, "metadata: {name: a, labels: {k: c}}"))
	testkit.Equal(t, original, body(t, text))
}

func TestBlanksThatAControllerFillsAreDropped(t *testing.T) {
	for object, blank := range map[string]string{
		"rbac.authorization.k8s.io/v1, kind: ClusterRole, aggregationRule: {}, %s":                                       "rules: []",
		"apiregistration.k8s.io/v1, kind: APIService, spec: {%s}":                                                        "caBundle: ''",
		"apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {conversion: {webhook: {clientConfig: {%s}}}}":   "caBundle: ''",
		"admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{}, {clientConfig: {%s}}, odd]": "caBundle: null",
	} {
		with := func(field string) string { return "{apiVersion: " + fmt.Sprintf(object, field) + "}" }
		original := body(t, with(blank))
		testkit.Equal(t, original.WithoutServerFields(), body(t, with("")))
		testkit.Equal(t, original, body(t, with(blank)))
	}
	for _, kept := range []string{
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: []}",
		"{apiVersion: apiregistration.k8s.io/v1, kind: APIService, spec: {caBundle: Y2E=}}",
		"{apiVersion: example.com/v1, kind: APIService, spec: {caBundle: ''}}",
	} {
		testkit.Equal(t, body(t, kept).WithoutServerFields(), body(t, kept))
	}
}
