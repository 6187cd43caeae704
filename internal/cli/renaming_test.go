package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const (
	stackWithSecret = "{cluster: {context: c}, secrets: {db: {data: {password: hunter2}}}}"
	nativeState     = `{"resources": [{"mode": "managed", "name": "main", ` +
		`"provider": "provider[\"host/seed/fluxstack\"].main"}]}`
)

func stackFolders(t *testing.T, dir string) string {
	folders, err := os.ReadDir(filepath.Join(dir, "cdktf.out", "stacks"))
	testkit.OK(t, err)
	var names []string
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return strings.Join(names, " ")
}

func TestARenamedStackMustTakeItsStateAlongAndLosesItsOldFolder(t *testing.T) {
	t.Parallel()
	dir := testkit.Dir(t, map[string]string{
		"fluxstack.yaml": "stacks: {dev: " + stackWithSecret + "}", "terraform.dev.tfstate": nativeState,
	})
	succeeds(t, dir, "synth")
	testkit.Write(t, filepath.Join(dir, "fluxstack.yaml"), "stacks:\n  test: "+stackWithSecret)
	fails(t, dir, "synth", "fluxstack.yaml:2: the stack test has no state yet, "+
		"and terraform.dev.tfstate holds the resources of a stack that is gone; "+
		"if you renamed dev, run `mv terraform.dev.tfstate terraform.test.tfstate`")
	testkit.Equal(t, stackFolders(t, dir), "dev")
	testkit.OK(t, os.Rename(filepath.Join(dir, "terraform.dev.tfstate"), filepath.Join(dir, "terraform.test.tfstate")))
	succeeds(t, dir, "synth")
	testkit.Equal(t, stackFolders(t, dir), "test")
}

func TestAStateIsFoundUnderAPathOfTheUsersAndInWorkspaces(t *testing.T) {
	t.Parallel()
	dir := testkit.Dir(t, map[string]string{
		"fluxstack.yaml":  "stacks: {test: {backend: {local: {path: state/test.json}}}}",
		"state/dev.json":  nativeState,
		"workspaces.yaml": "stacks: {new: }",
		"terraform.old.tfstate.d/blue/terraform.tfstate": nativeState,
	})
	fails(t, dir, "synth", "`mv state/dev.json state/test.json`")
	fails(t, dir, "synth -f workspaces.yaml", "`mv terraform.old.tfstate.d terraform.new.tfstate.d`")
	testkit.Write(t, filepath.Join(dir, "state/test.json"), "")
	succeeds(t, dir, "synth")
}

func TestWhatBelongsToAnotherProjectOrHoldsStateIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := testkit.Dir(t, map[string]string{
		"fluxstack.yaml": "stacks: {applied: , crashed: , unused: }",
		// Never synthesized here, as after a fresh clone.
		"other.yaml": "stacks: {theirs: {cluster: {context: c}}}", "terraform.theirs.tfstate": nativeState,
		"terraform.program.tfstate": nativeState, "cdktf.out/stacks/program/.fluxstack-author": "example.com/infra\n",
		"cdktf.out/stacks/unknown/cdk.tf.json": "{}", "terraform.destroyed.tfstate": `{"resources": []}`,
	})
	succeeds(t, dir, "synth")
	for name, content := range map[string]string{
		"terraform.applied.tfstate": nativeState, "cdktf.out/stacks/crashed/errored.tfstate": nativeState,
		"fluxstack.yaml": "stacks: {new: }", "terraform.new.tfstate": "",
	} {
		testkit.Write(t, filepath.Join(dir, name), content)
	}
	succeeds(t, dir, "synth -f other.yaml")
	testkit.Equal(t, stackFolders(t, dir), "applied crashed program theirs unknown unused")
	succeeds(t, dir, "synth")
	testkit.Equal(t, stackFolders(t, dir), "applied crashed new program theirs unknown")
}

func TestARenamedClusterNeedsItsFormerNameAndThenChangesNothing(t *testing.T) {
	t.Parallel()
	const renamed = "stacks: {dev: {secrets: {db: {data: {password: hunter2}}}, clusters: {prod: {context: c"
	dir := testkit.Dir(t, map[string]string{
		"fluxstack.yaml": "stacks: {dev: " + stackWithSecret + "}", "terraform.dev.tfstate": nativeState,
		"forgot.yaml": renamed + "}}}}", "renamed.yaml": renamed + ", formerName: main}}}}",
	})
	config := filepath.Join(dir, "cdktf.out/stacks/dev/cdk.tf.json")
	succeeds(t, dir, "synth")
	before := testkit.Read(t, config)
	fails(t, dir, "synth -f forgot.yaml", "give it formerName: main")
	testkit.OK(t, os.Rename(filepath.Join(dir, "renamed.yaml"), filepath.Join(dir, "fluxstack.yaml")))
	succeeds(t, dir, "synth")
	testkit.Equal(t, testkit.Read(t, config), before)

	const ofKubectl = `{"resources": [{"name": "NAME", "provider": "provider[\"host/alekc/kubectl\"].old"}]}`
	testkit.Write(t, filepath.Join(dir, "terraform.dev.tfstate"),
		strings.Replace(ofKubectl, "NAME", "old_configmap_a_0123456789", 1))
	fails(t, dir, "synth", "give it formerName: old")
	testkit.Write(t, filepath.Join(dir, "terraform.dev.tfstate"), strings.Replace(ofKubectl, "NAME", "hand_written", 1))
	succeeds(t, dir, "synth")
}
