//go:build cluster

package e2e

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func asNotepadSaves(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func asPowerShellSaves(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(asNotepadSaves(text)))
}

func TestKeysAndPasswordsSavedOnWindowsGiveTheSameSecrets(t *testing.T) {
	onEither(t, func(p *project) {
		const password = "file-pässword"
		save := func(as func(string) string) {
			p.write("ca.pem", as(p.cluster.CA))
			p.write("token", as(p.cluster.Token+" \n"))
			p.write("chain.pem", as(p.cluster.ClientCertificate)+as(p.cluster.CA))
			p.write("tls.key", as(strings.TrimSpace(p.cluster.ClientKey)))
			p.write("password", as(password+"\n"))
			p.synth(`cluster: {host: %q, ca: {file: ca.pem}, token: {file: token}}
secrets:
  web: {tls: {certificate: {file: chain.pem}, key: {file: tls.key}}}
  basic: {basicAuth: {username: admin, password: {file: password}}, data: {exact: {file: exact}}}`, p.cluster.Host)
		}
		p.write("exact", asNotepadSaves("exact\n"))
		save(asPowerShellSaves)
		p.apply()
		p.expectValues("web", map[string]string{"tls.crt": p.cluster.ClientCertificate + p.cluster.CA,
			"tls.key": p.cluster.ClientKey})
		p.expectValues("basic", map[string]string{"username": "admin", "password": password, "exact": "\ufeffexact\r\n"})
		for _, as := range []func(string) string{asNotepadSaves, strings.Clone} {
			save(as)
			p.expectNoChanges()
		}
		p.expectUnseen(password, p.cluster.Token, p.cluster.ClientKey, strings.Split(p.cluster.ClientKey, "\n")[1])
	})
}
