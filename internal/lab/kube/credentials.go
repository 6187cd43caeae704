package kube

import (
	"encoding/base64"
	"fmt"
	"os"

	"github.com/fluxstack/fluxstack/internal/lab/pki"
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
  user: {token: %[4]q}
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
	c.CA, c.ClientCertificate, c.ClientKey = ca.Certificate, client.Certificate, client.Key

	for name, text := range map[string]string{
		"ca.crt":     c.CA,
		"server.crt": server.Certificate,
		"server.key": server.Key,
		"tokens.csv": c.Token + ",admin,admin,system:masters\n",
		"kubeconfig": fmt.Sprintf(kubeconfig, c.Context, c.Host, base64.StdEncoding.EncodeToString([]byte(c.CA)), c.Token),
	} {
		if err := os.WriteFile(c.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
