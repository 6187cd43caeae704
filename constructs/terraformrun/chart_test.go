package terraformrun_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestTwoChartsOfOneNameAreRefused(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		for _, id := range []string{"first", "second"} {
			config := terraformrun.Config{Name: "queue", Chart: true, Module: module, Variables: map[string]any{"name": id}}
			constructtest.Must(terraformrun.New(stack, id, config))
		}
		return nil
	}), `terraformrun "second": would overwrite fluxstack/helm/queue/values.yaml, which terraformrun "first" makes`)
}
