package order_test

import (
	"strings"
	"testing"
)

const service = "Service a/svc spec: {selector: {app: web}}"

func TestWhatAWebhookGuardsWaitsForItsServerButTheWebhookDoesNot(t *testing.T) {
	edges(t, "web~svc hook~svc blue~web blue~hook far~web far~hook", workload(""), service, "Kettle a/blue",
		"ConfigMap a/own", "ConfigMap b/far",
		"ValidatingWebhookConfiguration /hook webhooks: [{clientConfig: {service: {namespace: a, name: svc}}, "+
			"rules: [{apiGroups: ['*'], resources: [kettles, configmaps]}]}]")
}

func TestWhatAWebhookExemptsDoesNotWaitForIt(t *testing.T) {
	for selector, waiting := range map[string]string{
		"objectSelector: {matchLabels: {checked: 'yes'}}":                                                           "one~web one~hook",
		"namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [b]}]}": "two~web two~hook",
		"namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [c]}]}": "one~web one~hook",
		// The labels of namespace c are not known.
		"namespaceSelector: {matchLabels: {tier: front}}": "two~web two~hook",
		"namespaceSelector: {matchLabels: {tier: back}}":  "one~web one~hook two~web two~hook",
	} {
		edges(t, "web~svc hook~svc one>b "+waiting, workload(""), service, "Namespace /b metadata: {labels: {tier: back}}",
			"ConfigMap b/one metadata: {labels: {checked: 'yes'}}", "ConfigMap c/two",
			"ValidatingWebhookConfiguration /hook webhooks: [{clientConfig: {service: {namespace: a, name: svc}}, "+
				"rules: [{apiGroups: [''], resources: [configmaps]}], "+selector+"}]")
	}
}

func TestResourcesWaitForTheirConverter(t *testing.T) {
	edges(t, "awaited:crd web~svc blue>crd blue~web", workload(""), service, "Kettle a/blue",
		strings.Replace(definition, "spec: {",
			"spec: {conversion: {webhook: {clientConfig: {service: {namespace: a, name: svc}}}}, ", 1))
}

func TestAnAggregatedAPIComesBetweenItsServerAndItsResources(t *testing.T) {
	edges(t, "web~svc api~web blue>api awaited:api", workload(""), service, "Kettle a/blue",
		"APIService /api spec: {group: example.com, service: {namespace: a, name: svc}}")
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
	edges(t, "awaited:crd web~admin blue>crd far>crd blue~web", workload(""), admin, definition, "Kettle a/blue",
		"Kettle b/far")
	edges(t, "awaited:crd web~admin blue>crd binding>role own~binding blue~own", workload(""), admin, definition,
		"Kettle a/blue", "Deployment b/own",
		"ClusterRole /role rules: [{apiGroups: [example.com], resources: [kettles], verbs: ['*']}]",
		"RoleBinding b/binding roleRef: {kind: ClusterRole, name: role}, subjects: [{kind: ServiceAccount, name: default}]")
}
