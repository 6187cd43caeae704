//go:build cluster

package githost_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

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
