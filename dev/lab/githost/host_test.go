package githost_test

import (
	"crypto/ed25519"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSSHGrantsOnlyWhatAKeyIsRegisteredFor(t *testing.T) {
	host := labtest.GitHost(t)
	for _, repo := range []string{"acme/read", "acme/write", "acme/other"} {
		must(host.Commit(repo, "main", nil))
	}
	signer := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	run := func(command string) error {
		client, err := ssh.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", host.SSHPort), &ssh.ClientConfig{
			User:            "git",
			Auth:            []ssh.AuthMethod{ssh.PublicKeys(signer)},
			HostKeyCallback: must(knownhosts.New(tempFile(t, host.KnownHosts))),
		})
		if err != nil {
			return err
		}
		defer client.Close()
		session := must(client.NewSession())
		session.Stdin = strings.NewReader("0000") // Git's "nothing wanted".
		return session.Run(command)
	}

	if run("git-upload-pack '/acme/read.git'") == nil {
		t.Error("an unregistered key was accepted")
	}
	public := string(ssh.MarshalAuthorizedKey(signer.PublicKey()))
	host.AddKey("acme/read", githost.Key{PublicKey: public})
	host.AddKey("acme/write", githost.Key{PublicKey: public, CanPush: true})
	for command, allowed := range map[string]bool{
		"git-upload-pack '/acme/read.git'":   true,
		"git-receive-pack '/acme/read.git'":  false,
		"git-receive-pack '/acme/write.git'": true,
		"git-upload-pack '/acme/other.git'":  false,
	} {
		if err := run(command); (err == nil) != allowed {
			t.Errorf("%s: error %v, want allowed = %t", command, err, allowed)
		}
	}
}

func TestHTTPSNeedsTheTokenUnlessTheRepositoryIsPublic(t *testing.T) {
	host := labtest.GitHost(t)
	first := must(host.Commit("acme/fleet", "main", map[string]string{"a/one": "1"}))
	must(host.Commit("acme/fleet", "main", map[string]string{"two": "2"}))
	if err := host.Tag("acme/fleet", "v1.0.0", first); err != nil {
		t.Fatal(err)
	}
	clone := func(url string, args ...string) (files string) {
		dir := t.TempDir()
		cmd := exec.Command("git", append([]string{"clone", url, dir}, args...)...)
		cmd.Env = append(tools.Env(t.TempDir()), "GIT_SSL_CAINFO="+tempFile(t, host.CA))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Logf("%s", out)
			return ""
		}
		return strings.Join(strings.Fields(string(must(exec.Command("git", "-C", dir, "ls-files").Output()))), " ")
	}

	url := host.HTTPSURL("acme/fleet")
	if clone(url) != "" {
		t.Error("a private repository was cloned without the token")
	}
	if got := clone(strings.Replace(url, "//", "//git:"+host.Token+"@", 1)); got != "a/one two" {
		t.Errorf("with a password, cloned %q", got)
	}
	if got := clone(url, "--config=http.extraHeader=Authorization: Bearer "+host.Token); got != "a/one two" {
		t.Errorf("with a bearer token, cloned %q", got)
	}
	host.SetPublic("acme/fleet")
	if got := clone(url, "--branch=v1.0.0"); got != "a/one" {
		t.Errorf("from the public tag, cloned %q", got)
	}
}
