package order_test

import "testing"

func TestAnAggregatedRoleGrantsWhatItsPartsDo(t *testing.T) {
	edges(t, "binding>whole whole~middle middle~whole middle~part web~binding blue~web", workload(""), "Kettle a/blue",
		"RoleBinding a/binding roleRef: {kind: ClusterRole, name: whole}, subjects: [{kind: ServiceAccount, name: default}]",
		"ClusterRole /whole metadata: {labels: {to: middle}}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: whole}}]}",
		"ClusterRole /middle metadata: {labels: {to: whole}}, aggregationRule: {clusterRoleSelectors: [{matchExpressions: [{key: to, operator: In, values: [middle]}]}]}",
		"ClusterRole /part metadata: {labels: {to: middle}}, rules: [{apiGroups: [example.com], resources: [kettles], verbs: [watch, patch]}]",
		"ClusterRole /other metadata: {labels: {to: nobody}}")
}
