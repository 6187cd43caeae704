package manifestset_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestThePartsOfAPhaseMayReferToEachOther(t *testing.T) {
	var text strings.Builder
	for i := range 20 {
		fmt.Fprintf(&text, `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r%d}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b%[1]d}, roleRef: {kind: Role, name: r%[1]d}}
`, i)
	}
	built := construct.Synth(t, manifestset.Config{
		Sources: inline(text.String()), Engine: manifestset.Helm, Parts: map[string]int{"config": 2},
	})
	testkit.Equal(t, len(built.Resources("helm_release")), 2)
}

func TestAnOperatorComesBetweenItsCertificateAndItsResources(t *testing.T) {
	built := construct.Synth(t, manifestset.Config{Engine: manifestset.Helm, Sources: inline(`
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving, namespace: default}, spec: {secretName: tls}}
---
{apiVersion: example.com/v1, kind: Kettle, metadata: {name: blue, namespace: default}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: operator}
rules: [{apiGroups: [example.com], resources: [kettles], verbs: [watch, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: operator}
roleRef: {kind: Role, name: operator}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec: {template: {spec: {volumes: [{name: tls, secret: {secretName: tls}}]}}}
`)})
	operator := built.Object("Deployment", "default", "operator").Resource
	if !slices.Contains(operator.DependsOn, built.Object("Certificate", "default", "serving").Resource.Address) {
		t.Errorf("the operator does not wait for its certificate, only for %v", operator.DependsOn)
	}
	if kettle := built.Object("Kettle", "default", "blue").Resource; !slices.Contains(kettle.DependsOn, operator.Address) {
		t.Errorf("the resource does not wait for its operator, only for %v", kettle.DependsOn)
	}
}

func TestABarePodIsNotWaitedFor(t *testing.T) {
	built := construct.Synth(t, manifestset.Config{Engine: manifestset.Helm, Sources: inline(`
{apiVersion: v1, kind: Pod, metadata: {name: once}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
`)})
	testkit.Equal(t, built.Object("Deployment", "default", "web").Resource.Arguments["wait"], any(true))
	testkit.Equal(t, built.Object("Pod", "default", "once").Resource.Arguments["wait"], any(false))
}

func TestAnotherKindLiesBetweenAnAggregatedRoleAndItsParts(t *testing.T) {
	const roles = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, labels: {to: b}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: b, labels: {to: c}}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: b}}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: c}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: c}}]}}
---
`
	for other, want := range map[string]string{
		"": "c spacer-2 b spacer-1 a",
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}":                                              "c spacer-2 b robot a",
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}": "c spacer-2 b kept spacer-1 a",
	} {
		var names []string
		built := construct.Synth(t, manifestset.Config{Engine: manifestset.Helm, Sources: inline(roles + other)})
		// Spacers, and the order among them, are only in the generated chart.
		_, chart, _ := strings.Cut(built.YAML(), "~files:")
		for _, match := range regexp.MustCompile(`(?m)^ +name: (\S+)$`).FindAllStringSubmatch(chart, -1) {
			name := match[1]
			names = append(names, name[max(0, strings.Index(name, "spacer")):])
		}
		testkit.Equal(t, strings.Join(names, " "), want)
	}
}
