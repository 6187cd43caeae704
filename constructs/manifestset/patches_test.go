package manifestset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

const vendored = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: web
        image: nginx:1
---
` + configMap

var deployments = manifestset.Selector{Kind: "Deployment"}

func TestPatchesAndImagesTakeVariablesAndTokens(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		tag := cdktf.NewTerraformVariable(stack, new("tag"), &cdktf.TerraformVariableConfig{})
		sidecar := corev1.Container{Name: "proxy", Image: "quay.io/proxy", Args: []string{"${count}", *tag.StringValue()}}
		add := map[string]any{"op": "add", "path": "/spec/template/spec/containers/-", "value": sidecar}
		return construct.Fill(manifestset.Config{
			Sources: inline(vendored),
			Vars:    map[string]manifestset.Var{"count": manifestset.Int(3), "mirror": manifestset.Variable("mirror")},
			Patches: []manifestset.Patch{
				{Match: deployments, Patch: "spec:\n  replicas: ${count}"},
				{Match: deployments, Patch: []any{add}},
				{Match: manifestset.Selector{Kind: "ConfigMap"}, Patch: map[string]string{"$patch": "delete"}},
			},
			Images: map[string]string{"quay.io": "${mirror}/quay", "nginx": ":" + *tag.StringValue()},
		})(stack)
	})
	var got appsv1.Deployment
	built.Object("Deployment", "default", "web").Decode(&got)
	testkit.Equal(t, len(built.Objects()), 1)
	testkit.Equal(t, *got.Spec.Replicas, 3)
	testkit.Equal(t, got.Spec.Template.Spec.Containers, []corev1.Container{
		{Name: "web", Image: "nginx:${var.tag}"},
		{Name: "proxy", Image: "${var.mirror}/quay/proxy", Args: []string{"3", "${var.tag}"}},
	})
}

func TestPatchesAndImagesThatDoNothingAreRefused(t *testing.T) {
	with := func(match manifestset.Selector, patch any) manifestset.Config {
		return manifestset.Config{Sources: inline(vendored), Patches: []manifestset.Patch{{Match: match, Patch: patch}}}
	}
	construct.Refuses(t, map[string]manifestset.Config{
		"patches.0.match: matches no object":         with(manifestset.Selector{Name: "wbe"}, "a: b"),
		"patches.0.patch: is required":               with(deployments, nil),
		"patches.0.patch: holds 2 documents":         with(deployments, "a: b\n---\nc: d"),
		"(patches.0):2: Deployment web: unknown":     with(deployments, "spec:\n  replica: 2"),
		"(patches.0): patch: must be a map":          with(deployments, 5),
		"sources: hold no objects":                   with(manifestset.Selector{}, "$patch: delete"),
		"Deployment has no metadata.name":            with(deployments, "[{op: remove, path: /metadata/name}]"),
		"images.ngnix: matches no image; did you me": {Sources: inline(vendored), Images: map[string]string{"ngnix": ":2"}},
	})
}

// build synthesizes a project whose one set, app, reads app.yaml. Its settings start on line 7.
func build(t *testing.T, manifests, settings string) error {
	const head = "stacks:\n  dev:\n    cluster: {context: a}\n    manifests:\n      app:\n        sources: [app.yaml]"
	file := head + strings.ReplaceAll(settings, "\n", "\n        ")
	t.Chdir(testkit.Dir(t, map[string]string{"app.yaml": manifests, stacks.FileName: file}))
	project, err := stacks.Load(stacks.FileName)
	testkit.OK(t, err)
	return synthtest.Error(func(stack cdktf.TerraformStack) error {
		_, err := project.Build(cdktf.App_Of(stack))
		return err
	})
}

func TestAFaultIsAtItsLineInThePatchOrInTheSource(t *testing.T) {
	err := build(t, strings.Replace(vendored, "image:", "imagee:", 1), `
vars: {port: 80}
patches:
- match: {kind: Deployment}
  patch:
    spec:
      replicas: ${port}
      template:
        spec:
          containers:
          - name: new
            workingDir: "${port}"
            tty: 1
- match: {kind: Deployment}
  patch:
  - {op: add, path: /spec/paused, value: true}
  - {op: add, path: /spec/pasued, value: true}
- match: {kind: ConfigMap}
  patch: |
    data:
      a: ${port}`)
	testkit.Equal(t, fmt.Sprint(err), strings.TrimSpace(`
app.yaml:9: Deployment web: unknown field spec.template.spec.containers[1].imagee; did you mean image?
fluxstack.yaml:18: Deployment web: spec.template.spec.containers[0].tty must be true or false, not a number
fluxstack.yaml:22: Deployment web: unknown field spec.pasued; did you mean paused?
fluxstack.yaml:26: ConfigMap settings: data.a must be a string, not a number; quote it`))
}

func TestACustomResourcesFaultIsAtItsLineAndALeftFieldIsNone(t *testing.T) {
	const oven = "apiVersion: example.com/v1\nkind: Oven\nmetadata: {name: a}\nspec:\n  fuel: wood\n  shelfs: 2\n---\n"
	err := build(t, oven+testkit.Read(t, "../../testdata/custom-resources/definition.yaml"), `
rules: [{match: {kind: Oven}, leaveFields: [spec.fuel]}]
patches:
- match: {kind: Oven}
  patch:
    spec:
      lit: 1`)
	testkit.Equal(t, fmt.Sprint(err), strings.TrimSpace(`
app.yaml:6: Oven default/a: unknown field spec.shelfs; did you mean shelves?
fluxstack.yaml:12: Oven default/a: spec.lit must be true or false, not a number`))
}
