package order_test

import "testing"

func workload(pod string) string {
	return "Deployment a/web spec: {template: {metadata: {labels: {app: web, tier: front}}, spec: {" + pod + "}}}"
}

func TestAWorkloadWaitsForWhatItsPodsRead(t *testing.T) {
	for pod, needed := range map[string]string{
		"serviceAccountName: x":                                         "ServiceAccount a/x",
		"priorityClassName: x":                                          "PriorityClass /x",
		"imagePullSecrets: [{name: x}]":                                 "Secret a/x",
		"volumes: [{configMap: {name: x}}]":                             "ConfigMap a/x",
		"volumes: [{secret: {secretName: x}}]":                          "Secret a/x",
		"volumes: [{projected: {sources: [{secret: {name: x}}]}}]":      "Secret a/x",
		"volumes: [{persistentVolumeClaim: {claimName: x}}]":            "PersistentVolumeClaim a/x",
		"initContainers: [{envFrom: [{configMapRef: {name: x}}]}]":      "ConfigMap a/x",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]": "Secret a/x",
	} {
		edges(t, "web>x", workload(pod), needed)
	}
	edges(t, "web~x", workload("volumes: [{secret: {secretName: x, optional: true}}]"), "Secret a/x")
}

func TestAWorkloadPrefersWhatMightUnblockIt(t *testing.T) {
	edges(t, "web~binding web~limits web~front", workload("serviceAccountName: robot"), "LimitRange a/limits",
		"RoleBinding b/binding subjects: [{kind: ServiceAccount, name: robot, namespace: a}]",
		"Service a/front spec: {selector: {app: web}}",
		"Service a/back spec: {selector: {app: web, tier: back}}", "Service b/far spec: {selector: {app: web}}")
}

func TestAnUndeclaredSecretMayComeFromAJobOrACustomResource(t *testing.T) {
	edges(t, "web~maker web~issuer", workload("volumes: [{secret: {secretName: x}}]"), "Job a/maker", "Job b/far",
		"Kettle a/issuer spec: {secretName: x}", "Kettle a/other")
}
