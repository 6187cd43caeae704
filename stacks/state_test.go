package stacks_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestAProviderThatLocalStateStillUsesIsDeclared(t *testing.T) {
	_, err := load(t, "stacks: {a: {cluster: {context: c}}}")
	testkit.OK(t, err)
	testkit.Write(t, "terraform.a.tfstate", `{"resources": [{"provider": "provider[\"host/alekc/kubectl\"].main"}]}`)
	built := synthtest.App(t, build(stacks.FileName))["a"]
	testkit.Contains(t, built.JSON(), "alekc/kubectl")
	built.AssertAbsent("helm")
}

func TestAGitHostCannotBeDroppedWhileStateHoldsItsKey(t *testing.T) {
	for flux, refused := range map[string]bool{
		"null": true, "{url: 'https://gitlab.com/acme/fleet'}": true,
		"{url: 'git@gitlab.com:acme/other.git'}": false, "{url: 'git@gitlab.com:acme/fleet.git', uninstall: true}": false,
	} {
		project, err := load(t, "stacks:\n  a: {cluster: {context: c}, flux: "+flux+"}")
		testkit.OK(t, err)
		testkit.Write(
			t,
			"terraform.a.tfstate",
			`{"resources": [{"provider": "provider[\"host/gitlabhq/gitlab\"].at_gitlab_com"}]}`,
		)
		err = synthtest.Error(func(stack cdktf.TerraformStack) error {
			_, err := project.Build(cdktf.App_Of(stack))
			return err
		})
		if refused {
			testkit.Refused(t, err, "fluxstack.yaml:2", "registered deploy key", "unregister: true")
		} else {
			testkit.OK(t, err)
		}
	}
}
