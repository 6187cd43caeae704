package kube

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// The built-in role "admin" would leave out custom resources.
const namespaceAdminBinding = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lab-namespace-admin, namespace: %q}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %q}]
`

// NamespaceAdmin returns the path of a kubeconfig for a user who may do anything in one namespace, and outside it
// only what every user may, such as discovery. It creates the namespace if that is absent.
// The file's context has the name Context, and sets no namespace.
func (c *Cluster) NamespaceAdmin(namespace string) (kubeconfig string, err error) {
	user := "admin-of-" + namespace
	err = c.grantNamespace(namespace, user)
	if err != nil {
		return "", fmt.Errorf("make an administrator of namespace %q: %w", namespace, err)
	}
	pair, err := c.ca.Client(user, "namespace-admins")
	if err != nil {
		return "", err
	}
	return c.writeKubeconfig(c.Host, certificateUser(pair))
}

func (c *Cluster) grantNamespace(namespace, user string) error {
	manifests := fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %q}\n---\n", namespace) +
		fmt.Sprintf(namespaceAdminBinding, namespace, user)
	// A field manager of its own leaves an existing namespace's labels alone.
	_, err := c.KubectlInput(manifests, "apply", "--server-side", "--field-manager=lab", "-f", "-")
	if err != nil {
		return err
	}
	// The API server authorizes from a cache, which lags.
	granted := func(context.Context) (bool, error) {
		answer, _ := c.Kubectl("auth", "can-i", "*", "*", "--namespace="+namespace, "--as="+user) // "No" is an error too.
		return strings.TrimSpace(answer) == "yes", nil
	}
	return wait.PollUntilContextTimeout(c.alive, 50*time.Millisecond, time.Minute, true, granted)
}
