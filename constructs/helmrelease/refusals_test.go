package helmrelease_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestValuesWithATokenAreHiddenInPlans(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config := published
		config.Cluster = constructtest.ClusterOn(stack, cluster.Kubectl)
		key := cdktf.NewTerraformVariable(stack, new("key"), &cdktf.TerraformVariableConfig{}).StringValue()
		config.Values = map[string]any{"key": *key}
		_, err := helmrelease.New(stack, "web", config)
		return err
	})
	testkit.Contains(t, built.JSON(), `"set_wo_revision": 1`)
}

func TestCredentialsBesideATokenAreRefusedAndNotRepeated(t *testing.T) {
	err := synthtest.Error(func(stack cdktf.TerraformStack) error {
		host := cdktf.NewTerraformVariable(stack, new("host"), &cdktf.TerraformVariableConfig{}).StringValue()
		config := helmrelease.Config{Repository: "https://me:hunter2@" + *host, Chart: "a", Version: "1.0.0"}
		return construct.Fill(config)(stack)
	})
	testkit.Refused(t, err, "repository: holds credentials")
	err = synthtest.Error(construct.Fill(helmrelease.Config{Repository: "me:hunter2@example.com", Chart: "a"}))
	testkit.Refused(t, err, "repository: holds credentials")
	testkit.Equal(t, strings.Contains(fmt.Sprint(err), "hunter2"), false)
}

func TestOnlyAReleaseIsTakenOver(t *testing.T) {
	config := published
	config.TakeOver = "kubectl_manifest.web"
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "is not the address of a helm_release")
}
