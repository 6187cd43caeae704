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

func TestTheRealProvidersRegisterAndRemoveKeys(t *testing.T) {
	host := labtest.GitHost(t)
	repos := map[string]bool{"acme/team/fleet": true, "acme/fleet": false}
	for repo := range repos {
		must(host.Commit(repo, "main", nil))
	}
	tf := labtest.Terraform(t, "terraform", fmt.Sprintf(`
terraform {
  required_providers {
    gitlab = { source = "gitlabhq/gitlab" }
    github = { source = "integrations/github" }
  }
}
provider "gitlab" {
  base_url = %[1]q
  token    = %[3]q
}
provider "github" {
  base_url       = %[2]q
  token          = %[3]q
  owner          = "acme"
  write_delay_ms = 1
}
resource "tls_private_key" "key" {
  count     = 2
  algorithm = "ED25519"
}
resource "gitlab_deploy_key" "key" {
  project  = "acme/team/fleet"
  title    = "lab"
  key      = tls_private_key.key[0].public_key_openssh
  can_push = true
}
resource "github_repository_deploy_key" "key" {
  repository = "fleet"
  title      = "lab"
  key        = tls_private_key.key[1].public_key_openssh
  read_only  = true
}
`, host.GitLabURL, host.GitHubURL, host.Token))

	host.FailRegistration(true)
	if out, _ := tf.Apply(t.Context()); strings.Count(out, "Error: POST") != 2 {
		t.Fatalf("both registrations should fail:\n%s", out)
	}
	host.FailRegistration(false)
	must(tf.Apply(t.Context()))
	for repo, push := range repos {
		if keys := host.Keys(repo); len(keys) != 1 || keys[0].Title != "lab" || keys[0].CanPush != push {
			t.Errorf("%s has keys %+v", repo, keys)
		}
	}
	if plan := must(tf.Plan(t.Context())); len(plan.Changes()) > 0 {
		t.Errorf("the second plan is not empty:\n%s", plan.Text)
	}
	must(tf.Destroy(t.Context()))
	for repo := range repos {
		if keys := host.Keys(repo); len(keys) > 0 {
			t.Errorf("%s still has keys %+v", repo, keys)
		}
	}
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
