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

func TestAKindThatNoRoleNamesWaitsForANeighbourThatMayDoAnything(t *testing.T) {
	const admin = "RoleBinding a/admin roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: default}]"
	edges(t, "web~admin blue>crd far>crd blue~web", workload(""), admin, definition, "Kettle a/blue", "Kettle b/far")
	edges(t, "web~admin blue>crd binding>role own~binding blue~own", workload(""), admin, definition, "Kettle a/blue", "Deployment b/own",
		"ClusterRole /role rules: [{apiGroups: [example.com], resources: [kettles], verbs: ['*']}]",
		"RoleBinding b/binding roleRef: {kind: ClusterRole, name: role}, subjects: [{kind: ServiceAccount, name: default}]")
}
