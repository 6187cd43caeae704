package flux_test

import (
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/constructtest"
)

var v1 = constructtest.Of(flux.NewV1)

func TestTheV1DefaultsMatchTheirSnapshot(t *testing.T) {
	v1.Synth(t, flux.V1Config{URL: repository}).SnapshotTerraform()
}

func TestV1OverriddenMatchesItsSnapshot(t *testing.T) {
	v1.Synth(t, flux.V1Config{
		URL: repository, Branch: "master", Path: "prod", Interval: time.Minute, GarbageCollection: true,
		DeployKey: deploykey.Config{Push: true, SecretName: "key"}, Release: helmrelease.Config{Namespace: "gitops"},
	}).SnapshotTerraform()
}

func TestV1RefusesMisuseAndHTTPS(t *testing.T) {
	v1.Refuses(t, map[string]flux.V1Config{"must be an SSH URL": {URL: "https://gitlab.com/a/b"}})
	v1.SurvivesMisuse(t, flux.V1Config{URL: repository})
}
