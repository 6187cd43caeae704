package kube_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func body(t *testing.T, text string) kube.Map {
	documents, err := yamldoc.Parse("f", text, yamldoc.Options{})
	testkit.OK(t, err)
	return documents[0].Data.(map[string]any)
}

func faults(t *testing.T, text string) string {
	var messages []string
	for _, fault := range kube.Check(new(kube.NewObject(body(t, text), problem.Position{}))) {
		messages = append(messages, fault.Message)
	}
	return strings.Join(messages, "\n")
}

func TestADocumentMustBeOneNamedObject(t *testing.T) {
	for text, want := range map[string]string{
		"a: b":                        "not a Kubernetes object",
		"sops: {mac: x}":              "SOPS",
		"{apiVersion: v1, kind: Pod}": "has no metadata.name",
		"{apiVersion: v1, kind: Pod, metadata: {name: 12}}":        "quote it",
		"{apiVersion: v1, kind: Pod, metadata: {name: '${a}'}}":    "no such variable",
		"{apiVersion: v1, kind: Pod, metadata: {name: '{{ a }}'}}": "never rendered",
	} {
		testkit.Contains(t, kube.CheckIdentity(body(t, text)).Message, want)
	}
}

func TestMisspeltKindsAndBadDataAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: Deployment}":                                                             "did you mean apps/v1?",
		"{apiVersion: v1, kind: Service, metadata: {name: My Web}}":                                      `metadata.name: "My Web" is not a valid name`,
		"{apiVersion: v1, kind: Service, metadata: {namespace: a.b}}":                                    `metadata.namespace: "a.b" is not a valid name`,
		"{apiVersion: v1, kind: Servce}":                                                                 "did you mean Service?",
		"{apiVersion: v1, kind: ConfigMap, data: {a b: c}}":                                              `key "a b" is not allowed`,
		"{apiVersion: v1, kind: Secret, stringData: {a: 'ENC[AES256_GCM,x'}}":                            "SOPS",
		"{apiVersion: v1, kind: ConfigMap, data: {a: " + strings.Repeat("x", kube.MaxDataBytes+1) + "}}": "at most 1 MiB",
	} {
		testkit.Contains(t, faults(t, text), want)
	}
	testkit.Equal(t, faults(t, "{apiVersion: example.com/v1, kind: Service, spec: {any: thing}}"), "")
}
