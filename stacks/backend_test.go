package stacks_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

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
	testkit.Contains(t, built["c"].YAML(), "config_path: ../../../config", "config_context: c")
	built["c"].AssertAbsent("secret_suffix")
}

func TestTwoStacksCannotShareAState(t *testing.T) {
	for backend, key := range map[string]string{
		"local: {path: ./one.state}": "path", "gcs: {bucket: b}": "prefix", "s3: {bucket: b, key: k}": "key", "cloud: {workspaces: {name: w}}": "workspaces",
		"kubernetes: {secret_suffix: s}": "secret_suffix", "s3: {bucket: b}": "", "kubernetes: {}": "", "local: {}": "", "cloud: {workspaces: {tags: [t]}}": "",
	} {
		project, err := load(t, "defaults:\n  backend: {"+backend+"}\nstacks: {a: , b: }")
		testkit.OK(t, err)
		err = synthtest.Error(func(stack cdktf.TerraformStack) error {
			_, err := project.Build(cdktf.App_Of(stack))
			return err
		})
		if key == "" {
			testkit.OK(t, err)
		} else {
			testkit.Refused(t, err, "fluxstack.yaml:2", "a and b would share one state", "its own "+key)
		}
	}
}
