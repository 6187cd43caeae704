package order_test

import "testing"

func TestAWorkloadWaitsForTheResourceThatItsMissingSecretIsNamedAfter(t *testing.T) {
	const (
		mounts  = "volumes: [{secret: {secretName: dark-blue-app-login}}]"
		web     = "Deployment a/web spec: {template: {spec: {" + mounts + "}}}"
		role    = "Role a/role rules: [{apiGroups: [example.com], resources: [kettles], verbs: [watch, patch]}]"
		binding = "RoleBinding a/binding roleRef: {kind: Role, name: role}, subjects: [{kind: ServiceAccount, name: robot}]"
		served  = "binding>role operator~binding dark-blue~operator dark-b~operator "
	)
	operator := "Deployment a/operator spec: {template: {spec: {serviceAccountName: robot, " + mounts + "}}}"
	edges(t, served+"web~dark-blue", web, operator, role, binding, "Kettle a/dark-blue", "Kettle a/dark-b")
	edges(t, "", web, "Kettle a/dark-blue")
}
