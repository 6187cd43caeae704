package terraform_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/terraform"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var add = constructtest.Of(terraform.New)

var infra = terraform.Config{Dir: "testdata/infra"}

func configMap(name string, data any) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": name}, "data": data}
}

func addSet(stack cdktf.TerraformStack, config manifestset.Config, id string, data any) {
	config.Sources = []manifestset.Source{{Objects: []any{configMap(id, data)}}}
	constructtest.Must(manifestset.New(stack, id, config))
}

func TestAFolderFeedsConstructsAndResources(t *testing.T) {
	stack := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		folder := constructtest.Must(terraform.New(stack, "infra", infra))
		config := manifestset.Config{Cluster: constructtest.Cluster(stack)}
		addSet(stack, config, "first", folder.Value(`{for key in ["a"] : key => var.region}`))
		config.DependsOn = []cdktf.ITerraformDependable{folder.Block("module.db")}
		addSet(stack, config, "second", map[string]any{"url": "db://" + folder.Expression("module.db.host")})
		cdktf.NewTerraformOutput(stack, new("host"), &cdktf.TerraformOutputConfig{
			Value:     cdktf.Fn_Upper(new(folder.Expression(`"${module.db.host}:\"5432\""`))),
			DependsOn: &config.DependsOn,
		})
		return nil
	})
	stack.Snapshot()
}

func TestAnotherStackReadsAnExpressionThroughState(t *testing.T) {
	built := synthtest.App(t, func(app cdktf.App) error {
		first, second := cdktf.NewTerraformStack(app, new("a")), cdktf.NewTerraformStack(app, new("b"))
		region := constructtest.Must(terraform.New(first, "infra", infra)).Expression("upper(var.region)")
		addSet(first, manifestset.Config{Cluster: constructtest.Cluster(first)}, "first", nil)
		addSet(second, manifestset.Config{Cluster: constructtest.Cluster(second)}, "second", map[string]any{"a": region})
		return nil
	})
	testkit.Contains(t, built["a"].JSON(), "${(upper(var.region))}", `"value": "${local.fluxstack_expression_`)
	testkit.Contains(t, built["b"].JSON(), "data.terraform_remote_state.")
}

func TestFaultsNameTheLineOfGo(t *testing.T) {
	for want, misuse := range map[string]func(cdktf.TerraformStack, *terraform.Folder){
		"terraform_test.go:59: module.db has no output hots": func(_ cdktf.TerraformStack, f *terraform.Folder) {
			f.Expression("module.db.hots")
		},
		"this is no Terraform expression": func(_ cdktf.TerraformStack, f *terraform.Folder) { f.Expression("a b") },
		"did you mean module.db?":         func(_ cdktf.TerraformStack, f *terraform.Folder) { f.Block("module.bd") },
		"main.tf:1: the rest of the stack needs the name of this var.region": func(s cdktf.TerraformStack, _ *terraform.Folder) {
			cdktf.NewTerraformVariable(s, new("region"), &cdktf.TerraformVariableConfig{})
		},
	} {
		testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
			addSet(stack, manifestset.Config{Cluster: constructtest.Cluster(stack)}, "first", nil)
			misuse(stack, constructtest.Must(terraform.New(stack, "infra", infra)))
			return nil
		}), want)
	}
}

func TestRefusals(t *testing.T) {
	add.Refuses(t, map[string]terraform.Config{"dir: is required": {}, "testdata holds no .tf": {Dir: "testdata"}})
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		constructtest.Must(terraform.New(stack, "first", infra))
		return add.Fill(infra)(stack)
	}), `a stack takes one folder, and has terraform "first"`)
}
