package cdk_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// draftOf synthesizes one stack, and returns its folder in the draft.
func draftOf(t *testing.T, fill func(cdktf.TerraformStack)) (string, error) {
	app, err := cdk.NewApp(cdk.AppOptions{Dir: t.TempDir()})
	testkit.OK(t, err)
	t.Cleanup(app.Close)
	fill(cdktf.NewTerraformStack(app.App, new("dev")))
	_, err = app.Synth()
	return filepath.Join(app.Draft, "stacks", "dev"), err
}

func TestASecretsValuesAreWrittenPrivatelyAndStayOutOfSavedPlans(t *testing.T) {
	dir, err := draftOf(t, func(stack cdktf.TerraformStack) {
		data := map[string]value.Value{"a": value.Text("hunter2"), "b": value.Variable("token")}
		constructtest.Must(secret.New(stack, "db", secret.Config{Cluster: constructtest.Cluster(stack), Data: data}))
	})
	testkit.OK(t, err)
	values := constructtest.Must(filepath.Glob(filepath.Join(dir, "fluxstack/secrets/*")))
	testkit.Equal(t, len(values), 1)
	for _, name := range append(values, filepath.Join(dir, tfdoc.SecretsCheckFile)) {
		testkit.Equal(t, constructtest.Must(os.Stat(name)).Mode().Perm(), 0o600)
	}
	tree := kube.Map(constructtest.Must(tfdoc.Read(filepath.Join(dir, cdk.ConfigFile))))
	testkit.Equal(t, tree.Get("variable", "token", "ephemeral"), any(true))
}

func TestAStackThatFailsAfterCdktfHasWrittenLeavesNoHalfOfItself(t *testing.T) {
	dir, err := draftOf(t, func(stack cdktf.TerraformStack) {
		own, set := addOwn(stack, "own"), addSet(stack, constructtest.Cluster(stack), "ours", "")
		eachResource(set, func(cdktf.TerraformResource) { set.Node().AddDependency(own) })
	})
	testkit.Refused(t, err, "regrouped")
	_, err = os.Stat(filepath.Join(dir, cdk.ConfigFile))
	testkit.Equal(t, errors.Is(err, os.ErrNotExist), true)
}
