package flux_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestFieldsThatFluxWouldIgnoreAreRefused(t *testing.T) {
	token := &flux.Credentials{Username: value.Text("robot"), BearerToken: value.Variable("token")}
	construct.Refuses(t, map[string]flux.Config{
		"credentials.username: has no effect":  {URL: overHTTPS, Credentials: token},
		"insecure: only allows plain HTTP":     {URL: overHTTPS, Insecure: true},
		"turns off no check of ssh":            {URL: repository, Insecure: true},
		"timeout: 300ns is less than a second": {URL: overHTTPS, Wait: new(false), Timeout: 300},
	})
}

func TestAReleaseForAnotherClusterIsRefused(t *testing.T) {
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		main := constructtest.Cluster(stack)
		other := constructtest.Must(cluster.New(stack, "other", cluster.Config{Context: "other"}))
		release := helmrelease.Config{Cluster: other}
		_, err := flux.New(stack, "flux", flux.Config{Cluster: main, URL: repository, Release: release})
		testkit.Refused(t, err, "release.cluster: is not Flux's")
		_, err = flux.NewV1(stack, "flux", flux.V1Config{Cluster: main, URL: repository, Release: release})
		testkit.Refused(t, err, "release.cluster: is not Flux's")
		return nil
	})
}

func TestTheKindsThatAReleaseServesAddToFluxs(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		main := constructtest.ClusterOn(stack, cluster.Kubectl)
		release := helmrelease.Config{Serves: func(kind kube.GroupKind) bool { return kind.Kind == "Kettle" }}
		constructtest.Must(flux.New(stack, "flux", flux.Config{Cluster: main, URL: overHTTPS, Release: release}))
		const objects = "{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a, namespace: a}}\n---\n" +
			"{apiVersion: source.toolkit.fluxcd.io/v1, kind: Bucket, metadata: {name: a, namespace: a}}"
		_, err := manifestset.New(stack, "set", manifestset.Config{
			Cluster: main, Sources: []manifestset.Source{{Inline: objects}},
		})
		return err
	})
	for _, kind := range []string{"Kettle", "Bucket"} {
		testkit.Contains(t, fmt.Sprint(built.Object(kind, "a", "a").Resource.DependsOn), "helm_release.")
	}
}

func TestV1MayPushWithAKeyThatYouRegister(t *testing.T) {
	for _, key := range []deploykey.Config{{Register: deploykey.None}, {PrivateKey: value.Variable("key")}} {
		key.Push = true
		testkit.Contains(t, v1.Synth(t, flux.V1Config{URL: repository, DeployKey: key}).JSON(), `\"readonly\":false`)
	}
}

func TestWhatWouldLeakOrOverwriteIsRefused(t *testing.T) {
	app := flux.GitHubApp{ID: "7", PrivateKey: value.Variable("key"), APIURL: "https://token@example.com"}
	construct.Refuses(t, map[string]flux.Config{
		"apiURL: must be an HTTPS URL with no credentials": asApp(overHTTPS, app),
		"is the name of the main repository": {
			URL: overHTTPS, Repositories: map[string]flux.Repository{flux.MainName: {URL: inRegistry}},
		},
		"is the name of the one that path makes": {
			URL: overHTTPS, Path: "a", Kustomizations: map[string]flux.Kustomization{flux.MainName: {Path: "b"}},
		},
		"path: is required with prune": {
			URL: overHTTPS, Prune: new(false), Kustomizations: map[string]flux.Kustomization{"a": {}},
		},
	})
}

func TestAURLWhoseHostKeysCannotBeCheckedIsRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		name := cdktf.NewTerraformVariable(stack, new("name"), &cdktf.TerraformVariableConfig{}).StringValue()
		return construct.Fill(flux.Config{URL: "git@gitlab.com:acme/" + *name})(stack)
	}), "url: must be known at synthesis")
}

func TestAnAdoptionReplacesOnlyTheSecretsOfItsOwnKeys(t *testing.T) {
	built := construct.Synth(t, flux.Config{URL: repository, Adopt: true, Repositories: map[string]flux.Repository{
		"theirs": {URL: "git@gitlab.com:acme/theirs", ExistingSecret: "theirs"},
	}})
	adoption := built.Resource(new(tf.FluxAdoption).Type())
	testkit.Equal(t, strings.Contains(fmt.Sprint(adoption.Arguments), "theirs"), false)
	testkit.Contains(t, fmt.Sprint(adoption.Arguments), "[flux-system]")
}
