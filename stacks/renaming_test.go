package stacks_test

import (
	"os"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func projectError(t *testing.T, project string) error {
	_, err := load(t, project)
	testkit.OK(t, err)
	return synthtest.Error(func(stack cdktf.TerraformStack) error { return build(stacks.FileName)(cdktf.App_Of(stack)) })
}

func TestAKubernetesBackendFollowsTheMainClusterUnderAnyName(t *testing.T) {
	const defaults = "defaults: {backend: {kubernetes: }}\nstacks:\n"
	_, err := load(
		t,
		defaults+"  a: {clusters: {main: {context: c}, west: {context: w}}}\n  b: {clusters: {east: {context: c, formerName: main}}}",
	)
	testkit.OK(t, err)
	for _, stack := range synthtest.App(t, build(stacks.FileName)) {
		testkit.Contains(t, stack.YAML(), "kubernetes:\n      config_context: c\n      config_path: ~/.kube/config")
	}
	testkit.Refused(
		t,
		projectError(t, defaults+"  a: {clusters: {east: {context: c}}}"),
		"backend.kubernetes",
		"formerName: main",
	)
	testkit.OK(
		t,
		projectError(t, defaults+"  a: {clusters: {east: {context: c}}, backend: {kubernetes: {config_path: own}}}"),
	)
}

func TestAFormerNameMustBeFree(t *testing.T) {
	err := projectError(t, "stacks: {a: {cluster: {context: c}, clusters: {prod: {context: p, formerName: main}}}}")
	testkit.Refused(t, err, "clusters.prod.formerName", "already has a cluster")
}

// stackWithSecret is cdktf's own kind of stack, on an engine that needs no provider built.
func stackWithSecret(t *testing.T, scope constructs.Construct, name string) cdktf.TerraformStack {
	stack := cdktf.NewTerraformStack(scope, &name)
	target, err := cluster.New(stack, "main", cluster.Config{CurrentContext: true, Engine: cluster.Kubectl})
	testkit.OK(t, err)
	_, err = secret.New(
		stack,
		"db",
		secret.Config{Cluster: target, Data: map[string]value.Value{"password": value.Text("hunter2")}},
	)
	testkit.OK(t, err)
	return stack
}

func TestStacksOrderedWithAddDependencyAreLinked(t *testing.T) {
	fill := func(scope constructs.Construct) {
		between := cdktf.NewTerraformStack(scope, new("between"))
		between.AddDependency(stackWithSecret(t, scope, "first"))
		stackWithSecret(t, scope, "last").AddDependency(between)
	}
	err := synthtest.Error(func(stack cdktf.TerraformStack) error { fill(cdktf.App_Of(stack)); return nil })
	testkit.Refused(t, err, "is also in the stack first", "is also in the stack last")

	app := cdktf.NewApp(&cdktf.AppConfig{Outdir: new(t.TempDir())})
	fill(app)
	testkit.Refused(t, cdk.Guard(func() error { app.Synth(); return nil }), "is also in the stack")
}

func TestAStackThatIsRenamedInAnAppOfCdktfsMustTakeItsStateAlong(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	synthesize := func(name string) error {
		app := cdktf.NewApp(&cdktf.AppConfig{Outdir: new(dir + "/cdktf.out")})
		// Node's working directory, from which cdktf takes its default, is that of the first test.
		cdktf.NewLocalBackend(
			stackWithSecret(t, app, name),
			&cdktf.LocalBackendConfig{Path: new(dir + "/" + cdk.StateFile(name))},
		)
		cdktf.NewTerraformStack(app, new("plain"))
		return cdk.Guard(func() error { app.Synth(); return nil })
	}
	const state = `{"resources": [{"mode": "managed"}]}`
	testkit.Write(t, "terraform.plain.tfstate", state)
	testkit.OK(t, synthesize("dev"))
	testkit.Write(t, "terraform.dev.tfstate", state)
	testkit.Refused(t, synthesize("test"), "mv terraform.dev.tfstate terraform.test.tfstate")
	testkit.OK(t, os.Rename("terraform.dev.tfstate", "terraform.test.tfstate"))
	testkit.OK(t, synthesize("test"))
	_, err := os.Stat("cdktf.out/stacks/dev")
	testkit.Equal(t, os.IsNotExist(err), true)
}
