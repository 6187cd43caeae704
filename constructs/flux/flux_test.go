package flux_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(flux.New)

const repository = "git@gitlab.com:acme/fleet.git"

var overridden = flux.Config{
	URL: "https://git.example.com/acme/fleet.git", Semver: ">=1.0.0", Path: "/clusters/prod/", Interval: time.Hour,
	Prune:       new(false),
	Credentials: &flux.Credentials{Password: value.Variable("password"), CA: value.Variable("ca")}, AgeKey: value.Variable("age"),
	Substitute: map[string]string{"region": "north"}, SubstituteFrom: []flux.Reference{{Secret: "settings", Optional: true}},
	Repositories: map[string]flux.Repository{
		"bundles": {
			URL: "oci://registry.example.com/bundles", Tag: "stable",
			Credentials: &flux.Credentials{Password: value.Variable("password")},
		},
		"team": {URL: "git@github.com:acme/team", ExistingSecret: "team-key", Commit: strings.Repeat("a", 40)},
	},
	Kustomizations: map[string]flux.Kustomization{
		"apps": {
			Repository: "bundles", Path: "apps", After: []string{flux.MainName}, TargetNamespace: "apps",
			WaitForHealth: true,
		},
	},
	Controllers: []flux.Controller{flux.SourceController, flux.KustomizeController, flux.ImageReflectorController},
	Registry:    "registry.example.com/flux/", ImagePullSecret: "pull",
	Tolerations: []corev1.Toleration{{Key: "system", Operator: "Exists"}},
	Release:     helmrelease.Config{Name: "gitops", Namespace: "gitops"}, Wait: new(false), Teardown: true,
}

func TestTheDefaultsMatchTheirSnapshot(t *testing.T) {
	construct.Synth(t, flux.Config{URL: repository}).SnapshotTerraform()
}

func TestEverythingOverriddenMatchesItsSnapshot(t *testing.T) {
	construct.Synth(t, overridden).SnapshotTerraform()
}

func TestEngineKubectlMatchesItsSnapshot(t *testing.T) {
	construct.SynthOn(t, cluster.Kubectl, flux.Config{URL: repository}).SnapshotTerraform()
}

func TestUninstallingLeavesOnlyTheProviders(t *testing.T) {
	for engine, provider := range map[cluster.Engine]string{cluster.Native: `"fluxstack"`, cluster.Kubectl: `"kubectl"`} {
		built := construct.SynthOn(t, engine, flux.Config{URL: repository, Uninstall: true})
		built.AssertAbsent(`"resource"`)
		testkit.Contains(t, built.JSON(), `"gitlab"`, provider, `"helm"`, `"kubernetes"`)
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	construct.Refuses(t, map[string]flux.Config{
		"url: is required":                      {},
		"branch and tag exclude each other":     {URL: repository, Branch: "a", Tag: "b"},
		"is not a full hash":                    {URL: repository, Commit: "abc1234"},
		"is not a range":                        {URL: repository, Semver: "newest"},
		"is plain HTTP":                         {URL: "http://git.example.com/a/b"},
		"deployKey: needs an SSH URL":           {URL: "https://gitlab.com/a/b", DeployKey: deploykey.Config{Push: true}},
		"credentials: need an HTTPS or OCI URL": {URL: repository, Credentials: &flux.Credentials{}},
		"url: is required with branch":          {Branch: "a", Repositories: map[string]flux.Repository{"a": {URL: repository}}},
		"leads out of the repository":           {URL: repository, Path: "../x"},
		"has a backslash":                       {URL: repository, Path: `clusters\prod`},
		"so it takes no scheme":                 {URL: repository, Registry: "https://mirror.example.com"},
		"must hold source and kustomize":        {URL: repository, Controllers: []flux.Controller{flux.HelmController}},
		"there is no other Kustomization b": {
			URL: repository, Kustomizations: map[string]flux.Kustomization{"a": {After: []string{"b"}}},
		},
		"release.version: must be one exact": {URL: repository, Release: helmrelease.Config{Version: "2.x"}},
	})
}

func TestACycleOfKustomizationsIsRefused(t *testing.T) {
	config := flux.Config{
		URL:            repository,
		Kustomizations: map[string]flux.Kustomization{"a": {After: []string{"b"}}, "b": {After: []string{"a"}}},
	}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "dependency cycle")
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, flux.Config{URL: repository})
}

func TestAnAgeKeyThatFluxCouldNotReadIsRefused(t *testing.T) {
	const key = "AGE-SECRET-KEY-1QQQQ"
	t.Chdir(testkit.Dir(t, map[string]string{
		"windows": "# public key: age1qqqq\r\n" + key + "\r\n\r\n", "public": "age1qqqq\n", "comments": "# created\n",
		"indented": "#\n " + key, "marked": "\ufeff" + key + " \n \n",
	}))
	with := func(name string) flux.Config { return flux.Config{URL: repository, AgeKey: value.File(name)} }
	construct.Synth(t, with("windows"))
	construct.Synth(t, with("marked"))
	construct.Refuses(t, map[string]flux.Config{
		"ageKey: line 1 is not":           with("public"),
		"ageKey: line 2 is not":           with("indented"),
		"ageKey: holds no AGE-SECRET-KEY": with("comments"),
	})
}

func TestANewKeyOfYourOwnAsksForASyncAndRestartsV1(t *testing.T) {
	var old, current []string
	for range 2 {
		_, private, err := ed25519.GenerateKey(nil)
		testkit.OK(t, err)
		block, err := ssh.MarshalPrivateKey(private, "")
		testkit.OK(t, err)
		key := deploykey.Config{PrivateKey: value.Text(string(pem.EncodeToMemory(block)))}
		old = append(old, v1.Synth(t, flux.V1Config{URL: repository, DeployKey: key}).JSON())
		config := flux.Config{URL: repository, DeployKey: key}
		current = append(current, construct.SynthOn(t, cluster.Kubectl, config).JSON())
		// On engine native it is the provider that sees the Secret change.
		testkit.Contains(t, construct.Synth(t, config).YAML(), "follows:\n            - Secret flux-system/flux-system\n")
	}
	// The key itself is in another file.
	testkit.Equal(t, []bool{old[0] == old[1], current[0] == current[1]}, []bool{false, false})
}

func TestTokensThatAreNoStringsAreSettledOrRefused(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		port := cdktf.NewTerraformVariable(stack, new("port"), &cdktf.TerraformVariableConfig{})
		return construct.Fill(flux.Config{
			URL: repository, Registry: fmt.Sprint("registry.example.com:", *port.NumberValue()),
		})(stack)
	})
	testkit.Contains(t, built.YAML(), "registry.example.com:${var.port}/")
	list := func(stack cdktf.TerraformStack) error {
		names := cdktf.NewTerraformVariable(stack, new("names"), &cdktf.TerraformVariableConfig{})
		return construct.Fill(flux.Config{URL: repository, Branch: *(*names.ListValue())[0]})(stack)
	}
	testkit.Refused(t, synthtest.Error(list), "branch: holds a token for a whole list")
}
