package order_test

import (
	"strings"
	"testing"
)

const service = "Service a/svc spec: {selector: {app: web}}"

func TestWhatAWebhookGuardsWaitsForItsServerButTheWebhookDoesNot(t *testing.T) {
	edges(t, "web~svc hook~svc blue~web blue~hook far~web far~hook", workload(""), service, "Kettle a/blue", "ConfigMap a/own", "ConfigMap b/far",
		"ValidatingWebhookConfiguration /hook webhooks: [{clientConfig: {service: {namespace: a, name: svc}}, rules: [{apiGroups: ['*'], resources: [kettles, configmaps]}]}]")
}

func TestResourcesWaitForTheirConverter(t *testing.T) {
	edges(t, "awaited:crd web~svc blue>crd blue~web", workload(""), service, "Kettle a/blue",
		strings.Replace(definition, "spec: {", "spec: {conversion: {webhook: {clientConfig: {service: {namespace: a, name: svc}}}}, ", 1))
}

func TestAnAggregatedAPIComesBetweenItsServerAndItsResources(t *testing.T) {
	edges(t, "web~svc api~web blue>api awaited:api", workload(""), service, "Kettle a/blue", "APIService /api spec: {group: example.com, service: {namespace: a, name: svc}}")
}

func TestResourcesWaitOnlyForAWorkloadThatControlsThem(t *testing.T) {
	for rule, more := range map[string]string{
		"apiGroups: [example.com], resources: [kettles], verbs: [watch, patch]": " blue~web",
		"apiGroups: [example.com], resources: [kettles], verbs: [watch]":        "",
		"apiGroups: ['*'], resources: ['*'], verbs: ['*']":                      "",
	} {
		edges(t, "binding>role web~binding"+more, workload(""), "Kettle a/blue", "Role a/role rules: [{"+rule+"}]",
			"RoleBinding a/binding roleRef: {kind: Role, name: role}, subjects: [{kind: ServiceAccount, name: default}]")
	}
}
