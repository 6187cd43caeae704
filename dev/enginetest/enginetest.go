// Package enginetest makes what an engine is given, for tests that need neither package plan nor Node.
package enginetest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Manifests to start from.
const (
	ConfigMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	Namespace  = "{apiVersion: v1, kind: Namespace, metadata: {name: apps}}"
	Secret     = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}, data: {b: YmFzZTY0}}"
	Blank      = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: ''}}"
	Deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"
	Job        = "{apiVersion: batch/v1, kind: Job, metadata: {name: a}}"
	Kettle     = "{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a}}"
	Definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kettles.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Kettle, plural: kettles}, versions: [{name: v1}]}}`
)

// Token looks like one of cdktf's.
const Token = "${TfToken[TOKEN.1]}"

// Parse reads a manifest.
func Parse(t testing.TB, manifest string, position problem.Position) kube.Object {
	documents, err := yamldoc.Parse(position.File, manifest, yamldoc.Options{})
	testkit.OK(t, err)
	return kube.NewObject(documents[0].Data.(map[string]any), position)
}

// Change makes an object differ from its manifest.
type Change = func(*engine.Object)

// Object returns a manifest as if from set.yaml:7, in the bundle "set".
func Object(t testing.TB, manifest string, changes ...Change) *engine.Object {
	o := &engine.Object{}
	o.Object = apply.Object{Object: Parse(t, manifest, problem.Position{File: "set.yaml", Line: 7})}
	o.Options = &apply.Options{Bundle: "set"}
	for _, change := range changes {
		change(o)
	}
	return o
}

// Set changes a field of the body.
func Set(value any, path ...string) Change {
	return func(o *engine.Object) { o.Body = o.Body.With(value, path...) }
}

// Keep, Adopt, Teardown and SkipRollout switch on the setting of that name.
func Keep(o *engine.Object)        { o.Keep = true }
func Adopt(o *engine.Object)       { o.Adopt = true }
func Teardown(o *engine.Object)    { o.Options.Teardown = true }
func SkipRollout(o *engine.Object) { o.SkipRollout = true }

// AwaitReady waits for the condition Ready.
func AwaitReady(o *engine.Object) {
	o.Wait.Conditions = []apply.Condition{{Type: "Ready", Status: "True"}}
}

// Cluster is the cluster main of the stack dev, whose variable password is sensitive.
func Cluster(objects ...*engine.Object) *engine.Cluster {
	return &engine.Cluster{
		Cluster: apply.Cluster{Name: "main", RecordNamespace: kube.DefaultNamespace, Keep: map[string]bool{}},
		Stack:   "dev", Objects: objects, SensitiveVariables: regexp.MustCompile(`var\.password`),
		Defined: func(kube.GroupKind) bool { return false },
	}
}

// Text is a document as Terraform JSON, with no spaces between its parts.
func Text(t testing.TB, document *tfdoc.Document) string {
	var indented, compact bytes.Buffer
	testkit.OK(t, tfdoc.Write(&indented, document.Encode().Tree(nil, map[string]string{Token: "random_id.a.hex"})))
	testkit.OK(t, json.Compact(&compact, indented.Bytes()))
	return compact.String()
}
