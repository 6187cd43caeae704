package cdk_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// inEmptyFolder also makes the test program stand in for the provider, which nothing here starts.
func inEmptyFolder(t *testing.T) {
	// Node lasts longer than the test, so it must start before the folders change.
	cdktf.Testing_App(nil)
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	delivery.ActAsProvider(nil)
}

func stackWithProvider(t *testing.T, app cdktf.App) cdktf.TerraformStack {
	stack, err := cdk.NewStack(app, "dev", "", nil)
	testkit.OK(t, err)
	stack.AddOverride(
		new("terraform.required_providers."+wire.Name),
		map[string]any{"source": wire.Source, "version": wire.Versions},
	)
	return stack
}

func countProviders(t *testing.T, dir string) int {
	found, err := filepath.Glob(filepath.Join(dir, "terraform.d/plugins/*", wire.Source, "*/*/terraform-provider-*"))
	testkit.OK(t, err)
	return len(found)
}

func TestCdktfsOwnAppDeliversTheProviderToo(t *testing.T) {
	inEmptyFolder(t)
	outdir, err := filepath.Abs("cdktf.out")
	testkit.OK(t, err)
	app := cdktf.NewApp(&cdktf.AppConfig{Outdir: &outdir})
	stackWithProvider(t, app)
	app.Synth()
	testkit.Equal(t, countProviders(t, "cdktf.out/stacks/dev"), 2)
	testkit.Equal(t, countProviders(t, "."), 2)
	testkit.Contains(t, testkit.Read(t, "cdktf.out/stacks/dev/.terraform.lock.hcl"), wire.Source, "h1:")
}

func TestAPlatformThatCannotBeBuiltLeavesThePreviousOutputWhole(t *testing.T) {
	inEmptyFolder(t)
	node, err := exec.LookPath("node")
	testkit.OK(t, err)
	t.Setenv("JSII_NODE", node)
	t.Setenv("PATH", "")
	publish := func(platforms ...string) error {
		app, err := cdk.NewApp(cdk.AppOptions{Publishes: true})
		testkit.OK(t, err)
		defer app.Close()
		stack := stackWithProvider(t, app.App)
		stack.AddOverride(new("locals.platforms"), len(platforms))
		testkit.OK(t, cdk.AddPlatforms(stack, platforms))
		_, err = app.Synth()
		testkit.OK(t, err)
		testkit.Equal(t, countProviders(t, filepath.Join(app.Draft, "stacks/dev")), 0)
		_, err = app.Publish()
		return err
	}
	testkit.OK(t, publish())
	before := testkit.Read(t, "cdktf.out/stacks/dev/cdk.tf.json")
	testkit.Refused(t, publish("freebsd_arm64"), "provider for freebsd_arm64", "no go on the PATH")
	testkit.Equal(t, testkit.Read(t, "cdktf.out/stacks/dev/cdk.tf.json"), before)
	testkit.Equal(t, countProviders(t, "cdktf.out/stacks/dev"), 2)
}
