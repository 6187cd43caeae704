package kube_test

import (
	"cmp"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestCanonicalIsWhatTheServerEchoes(t *testing.T) {
	o := kube.NewObject(body(t,
		"{apiVersion: v1, kind: Pod, spec: {hostPID: false, newer: 1, overhead: {cpu: 0.5, memory: 1024Mi}}}"),
		problem.Position{})
	testkit.Equal(t, kube.Map(kube.Canonical(&o)),
		body(t, "{apiVersion: v1, kind: Pod, spec: {newer: 1, overhead: {cpu: 500m, memory: 1Gi}}}"))
}

func TestCanonicalDropsOnlyTheEmptyValuesThatMeanNone(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: "
	for written, want := range map[string]string{
		role + "Role, rules: []}":                                                       role + "Role}",
		role + "Role, rules: [{apiGroups: [''], verbs: [get]}]}":                        "",
		role + "RoleBinding, roleRef: {apiGroup: '', name: a}}":                         role + "RoleBinding, roleRef: {name: a}}",
		"{apiVersion: v1, kind: Service, spec: {ports: [{port: 1, targetPort: 0}]}}":    "{apiVersion: v1, kind: Service, spec: {ports: [{port: 1}]}}",
		"{apiVersion: v1, kind: ConfigMap, data: {a: ''}, immutable: false}":            "",
		"{apiVersion: v1, kind: Pod, spec: {priority: 0, volumes: [{emptyDir: {}}]}}":   "",
		"{apiVersion: apps/v1, kind: ControllerRevision, data: {list: [], count: 0}}":   "",
		"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {egress: [{}]}}": "",
	} {
		o := kube.NewObject(body(t, written), problem.Position{})
		testkit.Equal(t, kube.Map(kube.Canonical(&o)), body(t, cmp.Or(want, written)))
	}
}
