package deploykey_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

var construct = constructtest.Of(deploykey.New)

const (
	hosted     = "git@gitlab.com:acme/team/fleet.git"
	selfHosted = "ssh://git@git.example.com:2222/acme/fleet"
	hostKey    = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
)

var knownHosts = deploykey.KnownHosts{Text: "other" + hostKey + "\n[git.example.com]:2222" + hostKey}

func TestTheDefaultsMatchTheirSnapshot(t *testing.T) {
	construct.Synth(t, deploykey.Config{URL: hosted}).SnapshotTerraform()
}

func TestEverythingOverriddenMatchesItsSnapshot(t *testing.T) {
	construct.Synth(t, deploykey.Config{
		URL: selfHosted, Namespace: "git", SecretName: "identity", Algorithm: deploykey.ECDSA, Rotation: "2",
		Register: deploykey.GitHub, APIURL: "https://api.example.com/api/v3/", Token: value.Variable("token"),
		Push: true, Title: "Robot", KnownHosts: knownHosts,
		Overrides: map[string]map[string]any{"github_repository_deploy_key": {"lifecycle": map[string]any{"prevent_destroy": true}}},
	}).SnapshotTerraform()
}

func TestEngineKubectlMatchesItsSnapshot(t *testing.T) {
	construct.SynthOn(t, cluster.Kubectl, deploykey.Config{URL: hosted}).SnapshotTerraform()
}

func TestAKeyOfYourOwnIsNeitherCopiedNorRegistered(t *testing.T) {
	block, err := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "")
	testkit.OK(t, err)
	private := string(pem.EncodeToMemory(block))
	t.Chdir(testkit.Dir(t, map[string]string{"id": private}))
	built := construct.Synth(t, deploykey.Config{URL: hosted, PrivateKey: value.File("id")})
	built.AssertAbsent(private, "gitlab_deploy_key", "tls_private_key")
	testkit.Contains(t, built.JSON(), "filebase64(")
}

func TestBadConfigsAreRefused(t *testing.T) {
	construct.Refuses(t, map[string]deploykey.Config{
		"url: must be an SSH URL":                          {URL: "https://gitlab.com/acme/fleet"},
		"no host key covers [git.example.com]:2222":        {URL: selfHosted},
		"no host key in knownHosts.text covers gitlab.com": {URL: hosted, KnownHosts: knownHosts},
		"register: is required for git.example.com":        {URL: selfHosted, KnownHosts: knownHosts},
		"is not OWNER/REPOSITORY":                          {URL: hosted, Register: deploykey.GitHub},
		"is only for a key that is registered with GitLab": {URL: "git@github.com:acme/fleet", ExpiresInDays: 30},
		"expiresInDays: must be from 2 to 3650":            {URL: hosted, ExpiresInDays: 1},
		"did you mean ed25519?":                            {URL: hosted, Algorithm: "ed2559"},
		"token: would stand in cdk.tf.json":                {URL: hosted, Token: value.Text("hunter2")},
		"privateKey: is not a private key":                 {URL: hosted, PrivateKey: value.Text("-----BEGIN PUBLIC KEY-----")},
	})
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, deploykey.Config{URL: hosted})
}

func TestOnlyAnExpiryNeedsTheProviderThatKnowsIt(t *testing.T) {
	testkit.Contains(t, construct.Synth(t, deploykey.Config{
		URL: hosted, ExpiresInDays: 90,
	}).JSON(), `">= 18.1.0, < 20.0.0"`, `"expires_at"`)
	construct.Synth(t, deploykey.Config{URL: hosted}).AssertAbsent("18.1.0", "expires_at", "plantimestamp")
}
