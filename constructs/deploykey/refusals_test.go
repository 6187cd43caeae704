package deploykey_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestWhatOnlyARegistrationUsesIsRefusedWithoutOne(t *testing.T) {
	all := deploykey.Config{
		URL: hosted, Register: deploykey.None,
		APIURL: "https://example.com", Token: value.Variable("token"), Title: "a", Push: true, Unregister: true,
	}
	err := synthtest.Error(construct.Fill(all))
	fields := []string{"apiURL", "token", "title", "push", "unregister"}
	for _, field := range fields {
		testkit.Refused(t, err, field+": has no effect with register: none")
	}

	all.PrivateKey, all.Register, all.Algorithm = value.Variable("key"), deploykey.GitLab, deploykey.RSA
	all.Rotation, all.ExpiresInDays = "2", 30
	err = synthtest.Error(construct.Fill(all))
	for _, field := range append(fields, "register", "algorithm", "rotation", "expiresInDays") {
		testkit.Refused(t, err, field+": has no effect with privateKey")
	}
}

func TestAnAPIURLWithCredentialsIsRefused(t *testing.T) {
	config := deploykey.Config{URL: hosted, APIURL: "https://token@example.com"}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "apiURL: must be a URL with no credentials")
}

func TestAKeyOnGitHubIsReadOnlyByDefault(t *testing.T) {
	built := construct.Synth(t, deploykey.Config{URL: "git@github.com:acme/fleet"})
	testkit.Equal(t, built.Resource("github_repository_deploy_key").Arguments["read_only"], any(true))
}

func TestTheFingerprintOfYourOwnKeyTellsNothingOfIt(t *testing.T) {
	block, err := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "")
	testkit.OK(t, err)
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		key := constructtest.Must(deploykey.New(stack, "key", deploykey.Config{
			Cluster: constructtest.Cluster(stack), URL: hosted, PrivateKey: value.Text(string(pem.EncodeToMemory(block))),
		}))
		testkit.Equal(t, regexp.MustCompile(`^[0-9a-f]{12}$`).MatchString(key.Fingerprint), true)
		return nil
	})
}
