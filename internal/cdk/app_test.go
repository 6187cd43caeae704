package cdk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
	"github.com/fluxstack/fluxstack/synthtest"
)

func openApp(t *testing.T, dir string) (*cdk.App, cdktf.TerraformStack) {
	app, err := cdk.NewApp(cdk.AppOptions{Dir: dir, Outdir: filepath.Join(dir, "out"), Publishes: true})
	testkit.OK(t, err)
	t.Cleanup(app.Close)
	return app, constructtest.Must(cdk.NewStack(app.App, "dev", "", nil))
}

func TestAProgramsOwnPanicKeepsItsStackTrace(t *testing.T) {
	var none *struct{ Name string }
	for want, fill := range map[string]func(cdktf.TerraformStack) error{
		"panic: my own":           func(cdktf.TerraformStack) error { panic("my own") },
		"nil pointer dereference": func(stack cdktf.TerraformStack) error { addOwn(stack, none.Name); return nil },
	} {
		testkit.Refused(
			t,
			synthtest.Error(fill),
			want,
			"\n\ngithub.com/fluxstack/fluxstack/internal/cdk_test.TestAProgramsOwn",
			"app_test.go:",
		)
	}
}

func TestAFaultThatCdktfReportsHasNoStackTrace(t *testing.T) {
	err := synthtest.Error(func(stack cdktf.TerraformStack) error {
		addOwn(stack, "twice")
		addOwn(stack, "twice")
		return nil
	})
	testkit.Refused(t, err, "already a Construct with name 'twice'")
	testkit.Equal(t, strings.Contains(err.Error(), "\n"), false)
}

func TestAConstructThatFailsLeavesNoProviderInItsCluster(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		err := kit.Build(
			&kit.Group{},
			stack,
			"broken",
			kit.Spec{Cluster: constructtest.Cluster(stack)},
			func(b *kit.Builder) {
				b.Cluster.Keep[tf.Helm] = true
				b.Problems.Field("url", "is wrong")
			},
		)
		testkit.Refused(t, err, "is wrong")
		return nil
	})
	testkit.Equal(t, strings.Contains(built.JSON(), "hashicorp/helm"), false)
}

func TestALocalModuleIsCopiedIfCdktfJSONListsIt(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"modules/db/main.tf": "# db"})
	// cdktf looks for a module from the folder in which Node started.
	way, err := filepath.Rel(startDir, filepath.Join(dir, "modules/db"))
	testkit.OK(t, err)
	addModule := func(stack cdktf.TerraformStack) error {
		return cdk.Guard(func() error {
			cdktf.NewTerraformHclModule(stack, new("db"), &cdktf.TerraformHclModuleConfig{Source: &way})
			return nil
		})
	}
	_, stack := openApp(t, dir)
	testkit.Refused(t, addModule(stack), `"terraformModules"`)

	testkit.Write(t, dir+"/cdktf.json", `{"terraformModules": ["acme/vpc/aws", {"name": "db", "source": "./modules/db"}]}`)
	app, stack := openApp(t, dir)
	testkit.OK(t, addModule(stack))
	constructtest.Must(app.Synth())
	constructtest.Must(app.Publish())
	tree := constructtest.Must(tfdoc.Read(dir + "/out/stacks/dev/cdk.tf.json"))
	testkit.Equal(
		t,
		testkit.Read(t, filepath.Join(dir, "out/stacks/dev", kube.Map(tree).String("module", "db", "source"), "main.tf")),
		"# db",
	)
}

// startDir is also Node's working directory, since every test starts Node before it leaves.
var startDir, _ = os.Getwd()

func TestAFullDiskIsReportedWithItsFolder(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	app, _ := openApp(t, t.TempDir())
	testkit.OK(t, os.Symlink("/dev/full", filepath.Join(app.Draft, "manifest.json")))
	_, err := app.Synth()
	testkit.Refused(t, err, "cannot write to "+app.Outdir(), "no space left")
}

func TestTheDraftOfAKilledSynthesisIsRemovedOnceItIsOld(t *testing.T) {
	dir := t.TempDir()
	killed, _ := openApp(t, dir)
	running, _ := openApp(t, dir)
	testkit.OK(t, os.Chtimes(killed.Draft, time.Time{}, time.Now().Add(-2*time.Hour)))
	openApp(t, dir)
	_, err := os.Stat(killed.Draft)
	testkit.Equal(t, os.IsNotExist(err), true)
	_, err = os.Stat(running.Draft)
	testkit.OK(t, err)
}
