package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const fleet = `
defaults:
  cluster: {context: "${context}"}
  manifests: {web: {sources: ["${name}.yaml"]}}
stacks:
  dev: {parameters: {name: dev, context: dev}}
  neighbour: {parameters: {name: neighbour, context: dev}}
  prod: {parameters: {name: prod, context: prod}}
  first: {parameters: {name: first, context: "${name}"}, cluster: {context: null, currentContext: true}}
  between: {parameters: {name: between, context: between}, dependsOn: [first]}
  last: {parameters: {name: last}, cluster: {context: null, currentContext: true}, dependsOn: [between]}
`

func fleetProject(t *testing.T, project string) string {
	t.Parallel()
	files := map[string]string{"fluxstack.yaml": project}
	for name := range strings.FieldsSeq("dev neighbour prod first between last") {
		files[name+".yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: of-" + name + "}}"
	}
	return testkit.Dir(t, files)
}

func TestANamedStackIsWrittenAsItIsWithAllTheOthers(t *testing.T) {
	dir := fleetProject(t, fleet)
	succeeds(t, dir, "synth")
	whole := output(t, dir)
	testkit.Contains(t, whole["cdktf.out/stacks/dev/fluxstack/main.objects.json"], "of-neighbour")
	testkit.Contains(t, whole["cdktf.out/stacks/first/fluxstack/main.objects.json"], "of-last")

	testkit.OK(t, os.RemoveAll(dir+"/cdktf.out/stacks/dev"))
	testkit.OK(t, os.RemoveAll(dir+"/cdktf.out/stacks/first"))
	testkit.OK(t, os.Remove(dir+"/prod.yaml"))
	testkit.Write(t, dir+"/neighbour.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: of-neighbour}, data: {k: v}}")
	testkit.Contains(t, succeeds(t, dir, "synth first dev"), "Synthesized 2 stacks", "cdktf deploy dev")
	chosen := output(t, dir)
	testkit.Contains(t, chosen["cdktf.out/manifest.json"], `"prod"`, `"neighbour"`, `"dev"`)
	delete(chosen, "cdktf.out/manifest.json")
	delete(whole, "cdktf.out/manifest.json")
	testkit.Equal(t, chosen, whole)
	fails(t, dir, "synth deb", "there is no stack deb; did you mean dev?")
}

func TestANamedStackMayNotShareTheStateOfOneThatIsLeftOut(t *testing.T) {
	dir := fleetProject(t, strings.Replace(fleet, "defaults:", "defaults:\n  backend: {s3: {key: one}}", 1))
	fails(t, dir, "synth prod", "the stacks neighbour and prod would share one state")
}
