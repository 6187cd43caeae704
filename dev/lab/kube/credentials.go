package kube

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"

	"github.com/fluxstack/fluxstack/dev/lab/pki"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: %[1]s
contexts:
- name: %[1]s
  context: {cluster: %[1]s, user: %[1]s}
clusters:
- name: %[1]s
  cluster: {server: %[2]q, certificate-authority-data: %[3]q}
users:
- name: %[1]s
  user: {%[4]s}
`

// writeCredentials makes new ones for each cluster, so that talking to the wrong cluster fails.
func (c *Cluster) writeCredentials() error {
	ca, err := pki.NewCA()
	if err != nil {
		return err
	}
	server, err := ca.Server()
	if err != nil {
		return err
	}
	client, err := ca.Client("admin", "system:masters")
	if err != nil {
		return err
	}
	c.ca = ca
	c.CA, c.ClientCertificate, c.ClientKey = ca.Certificate, client.Certificate, client.Key

	for name, text := range map[string]string{
		"ca.crt":     c.CA,
		"server.crt": server.Certificate,
		"server.key": server.Key,
		"tokens.csv": c.Token + ",admin,admin,system:masters\n",
		"kubeconfig": c.kubeconfigText(c.Host, tokenUser(c.Token)),
	} {
		if err := os.WriteFile(c.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// kubeconfigUser is the fields of a kubeconfig's user, as YAML.
type kubeconfigUser string

func tokenUser(token string) kubeconfigUser {
	return kubeconfigUser(fmt.Sprintf("token: %q", token))
}

func certificateUser(pair *pki.Pair) kubeconfigUser {
	const fields = "client-certificate-data: %q, client-key-data: %q"
	return kubeconfigUser(fmt.Sprintf(fields, encode(pair.Certificate), encode(pair.Key)))
}

// kubeconfigText always names the same context, so that a project can swap one file for another.
func (c *Cluster) kubeconfigText(host string, user kubeconfigUser) string {
	return fmt.Sprintf(kubeconfig, c.Context, host, encode(c.CA), user)
}

// writeKubeconfig returns the path of a new file.
func (c *Cluster) writeKubeconfig(host string, user kubeconfigUser) (string, error) {
	path := c.path("kubeconfig-" + rand.Text())
	return path, os.WriteFile(path, []byte(c.kubeconfigText(host, user)), 0o600)
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
