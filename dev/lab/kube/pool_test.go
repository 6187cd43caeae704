//go:build cluster

package kube_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

var clusters kube.Pool

func TestMain(m *testing.M) {
	defer clusters.Close()
	m.Run()
}

func borrow(t *testing.T) *kube.Loan {
	t.Helper()
	labtest.Require(t, kube.Tools...)
	loan, err := clusters.Borrow(t.Context(), t.TempDir())
	testkit.OK(t, err)
	return loan
}

// mess is hard to delete through the API server: it has a finalizer.
const mess = `{apiVersion: v1, kind: Namespace, metadata: {name: held, finalizers: [lab.test/never]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {edited: "yes"}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.lab.test}
spec:
  group: lab.test
  scope: Namespaced
  names: {kind: Gear, plural: gears}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`

const policy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: deny}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [secrets]}]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: deny}
spec: {policyName: deny, validationActions: [Deny]}`

func makeMess(t *testing.T, c *kube.Cluster) {
	t.Helper()
	_, err := c.KubectlInput(mess, "apply", "--server-side", "-f", "-")
	testkit.OK(t, err)
	kubectl(t, c, "wait --for=condition=Established crd/gears.lab.test")
	_, err = c.KubectlInput("{apiVersion: lab.test/v1, kind: Gear, metadata: {name: first}}", "create", "-f", "-")
	testkit.OK(t, err)
}

func TestABorrowerFindsNothingOfTheLastOnes(t *testing.T) {
	const list = "get all,nodes,namespaces,configmaps,serviceaccounts,clusterroles,crds,apiservices -A --show-labels"
	everything := func(c *kube.Cluster) (names []string) {
		for line := range strings.Lines(kubectl(t, c, list)) {
			if fields := strings.Fields(line); len(fields) > 0 {
				names = append(names, fields[0]+" "+fields[len(fields)-1])
			}
		}
		return names
	}
	first := borrow(t)
	before := everything(first.Cluster)
	first.RunWorkloads(t.Context(), kube.Workloads{})
	makeMess(t, first.Cluster)
	kubectl(t, first.Cluster, "create deployment web --image=web:1")
	kubectl(t, first.Cluster, "rollout status deployment/web --timeout=90s")
	kubectl(t, first.Cluster, "delete clusterrole view")
	testkit.OK(t, first.Return())

	next := labtest.Borrow(t, &clusters)
	testkit.Equal(t, next.Host, first.Host)
	testkit.Equal(t, everything(next), before)
	// The node port and the custom resource's name are free again.
	makeMess(t, next)
	if _, err := first.Kubectl("get", "namespaces"); err == nil {
		t.Error("the first borrower can still run kubectl")
	}
}

func TestAClusterWhoseServerWasRestartedIsNotLentAgain(t *testing.T) {
	loan := borrow(t)
	testkit.OK(t, loan.RestartAPIServer(t.Context()))
	testkit.Refused(t, loan.Return(), "was restarted")
}

func TestAClusterWithAnAdmissionPolicyIsNotLentAgain(t *testing.T) {
	loan := borrow(t)
	_, err := loan.KubectlInput(policy, "apply", "-f", "-")
	testkit.OK(t, err)
	testkit.Refused(t, loan.Return(), "has an admission policy")
}
