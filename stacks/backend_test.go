package stacks_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/internal/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestBackendPathsStartFromTheProject(t *testing.T) {
	_, err := load(t, "defaults: {cluster: {context: c, kubeconfig: config}}\nstacks: {a: , b: {backend: {local: {path: b.state}}}, c: {backend: {kubernetes: }}}")
	testkit.OK(t, err)
	built := synthtest.App(t, build(stacks.FileName))
	testkit.Contains(t, built["a"].YAML(), "path: ../../../terraform.a.tfstate")
	testkit.Contains(t, built["b"].YAML(), "path: ../../../b.state")
	testkit.Contains(t, built["c"].YAML(), "config_path: ../../../config", "config_context: c", "secret_suffix: c")
}

func TestAProviderThatLocalStateStillUsesIsDeclared(t *testing.T) {
	_, err := load(t, "stacks: {a: {cluster: {context: c}}}")
	testkit.OK(t, err)
	testkit.Write(t, "terraform.a.tfstate", `{"resources": [{"provider": "provider[\"host/alekc/kubectl\"].main"}]}`)
	built := synthtest.App(t, build(stacks.FileName))["a"]
	testkit.Contains(t, built.JSON(), "alekc/kubectl")
	built.AssertAbsent("helm")
}
