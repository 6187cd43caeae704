package flux_test

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

const (
	overHTTPS  = "https://github.com/acme/fleet"
	inRegistry = "oci://registry.example.com/fleet"
	someGUID   = "01234567-89ab-cdef-0123-456789abcdef"
)

var identities = flux.WorkloadIdentity{
	AWSRoleARN: "arn:aws:iam::111122223333:role/flux", GCPServiceAccount: "flux@acme.iam.gserviceaccount.com",
	AzureClientID: someGUID, AzureTenantID: someGUID,
}

func asApp(url string, app flux.GitHubApp) flux.Config {
	return flux.Config{URL: url, Credentials: &flux.Credentials{GitHubApp: &app}}
}

func TestAnAppsAPIFollowsFromTheRepositorysHost(t *testing.T) {
	for host, api := range map[string]string{
		"github.com": "https://api.github.com", "acme.ghe.com": "https://api.acme.ghe.com",
		"git.example.com:8443": "https://git.example.com:8443/api/v3",
	} {
		config := asApp("https://"+host+"/acme/fleet", flux.GitHubApp{ID: "7", PrivateKey: value.Variable("key")})
		// On engine native, Write would build the provider.
		built := construct.SynthOn(t, cluster.Kubectl, config)
		dir := t.TempDir()
		built.Write(dir)
		testkit.Equal(t, knownValues(t, dir), map[string]string{
			"githubAppID": "7", "githubAppInstallationOwner": "acme", "githubAppBaseURL": api,
		})
	}
}

// knownValues returns what synthesis knew of a stack's only Secret.
func knownValues(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "fluxstack", "secrets", "*.json"))
	testkit.OK(t, err)
	testkit.Equal(t, len(paths), 1)
	var data map[string][]byte
	testkit.OK(t, json.Unmarshal([]byte(testkit.Read(t, paths[0])), &data))
	values := map[string]string{}
	for key, content := range data {
		values[key] = string(content)
	}
	return values
}

func TestLoginsThatFluxCannotUseAreRefused(t *testing.T) {
	block, err := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "")
	testkit.OK(t, err)
	key := value.Variable("key")
	app := flux.GitHubApp{ID: "7", PrivateKey: key}
	through := func(url string, provider flux.Provider) flux.Config {
		insecure := strings.HasPrefix(url, "http:")
		return flux.Config{URL: url, Insecure: insecure, Credentials: &flux.Credentials{Provider: provider}}
	}
	construct.Refuses(t, map[string]flux.Config{
		"githubApp: needs the HTTPS URL": asApp(inRegistry, app),
		"githubApp.id: is required":      asApp(overHTTPS, flux.GitHubApp{PrivateKey: key}),
		"Flux takes no client ID":        asApp(overHTTPS, flux.GitHubApp{ID: "Iv23li", PrivateKey: key}),
		"privateKey: is required":        asApp(overHTTPS, flux.GitHubApp{ID: "7"}),
		"for a path, write {file: PATH}": asApp(overHTTPS, flux.GitHubApp{ID: "7", PrivateKey: value.Text("app.pem")}),
		"is not an RSA private key": asApp(overHTTPS, flux.GitHubApp{
			ID: "7", PrivateKey: value.Text(string(pem.EncodeToMemory(block))),
		}),
		"apiURL: must be an HTTPS URL": asApp(overHTTPS, flux.GitHubApp{
			ID: "7", PrivateKey: key, APIURL: "api.github.com",
		}),
		"exclude each other": {
			URL: overHTTPS, Credentials: &flux.Credentials{GitHubApp: &app, Password: key},
		},
		"takes aws only for an oci:// URL":        through(overHTTPS, flux.AWS),
		"takes gcp only for an oci:// URL":        through(overHTTPS, flux.GCP),
		"a cloud's token over plain HTTP":         through("http://git.example.com/a/b", flux.Azure),
		"did you mean azure?":                     through(inRegistry, "azur"),
		"awsRoleARN: \"flux\" is not of the form": {URL: inRegistry, WorkloadIdentity: flux.WorkloadIdentity{AWSRoleARN: "flux"}},
		"azureClientID: is required": {
			URL: inRegistry, WorkloadIdentity: flux.WorkloadIdentity{AzureTenantID: someGUID},
		},
	})
}

func TestARevisionMustHaveTheFormOfItsSource(t *testing.T) {
	hash := strings.Repeat("a", 64)
	construct.Synth(t, flux.Config{URL: inRegistry, Commit: "sha256:" + hash})
	construct.Refuses(t, map[string]flux.Config{
		"is not a digest; write sha256:": {URL: inRegistry, Commit: hash},
		"and no prefix":                  {URL: overHTTPS, Commit: "sha256:" + hash},
	})
}

func TestFluxV1GetsPathsThatItsDaemonTakes(t *testing.T) {
	testkit.Contains(t, v1.Synth(t, flux.V1Config{URL: repository, Path: "/base,/prod"}).YAML(), "path: base,prod\n")
	v1.Refuses(t, map[string]flux.V1Config{"leads out of the repository": {URL: repository, Path: "base,../x"}})
}

func TestAKeyForAnotherPlaceThanFluxsIsRefused(t *testing.T) {
	construct.Synth(t, flux.Config{
		URL:       repository,
		DeployKey: deploykey.Config{URL: strings.TrimSuffix(repository, ".git"), Namespace: "flux-system"},
	})
	construct.Refuses(t, map[string]flux.Config{
		"deployKey.url: is not the repository's": {
			URL: repository, DeployKey: deploykey.Config{URL: "git@gitlab.com:acme/other.git"},
		},
		"deployKey.namespace: is not Flux's": {URL: repository, DeployKey: deploykey.Config{Namespace: "keys"}},
	})
	v1.Refuses(t, map[string]flux.V1Config{
		"deployKey.namespace: is not Flux's": {URL: repository, DeployKey: deploykey.Config{Namespace: "keys"}},
	})
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		other := constructtest.Must(cluster.New(stack, "other", cluster.Config{Context: "other"}))
		return construct.Fill(flux.Config{URL: repository, DeployKey: deploykey.Config{Cluster: other}})(stack)
	}), "deployKey.cluster: is not Flux's")
}

func TestAFailedUninstallLeavesNoProviderDeclared(t *testing.T) {
	construct.Refuses(t, map[string]flux.Config{"leads out": {URL: repository, Path: "../x", Uninstall: true}})
	v1.Refuses(t, map[string]flux.V1Config{"leads out": {URL: repository, Path: "../x", Uninstall: true}})
}
