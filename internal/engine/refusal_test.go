package engine

import (
	"regexp"
	"slices"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/plan/order"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

const (
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	secret    = "{apiVersion: v1, kind: Secret, metadata: {name: a}}"
	kettle    = "{apiVersion: example.com/v1, kind: Kettle, metadata: {name: a}}"
)

func declare(t *testing.T, engine apply.Engine, text string) *Object {
	documents, err := yamldoc.Parse("set.yaml", text, yamldoc.Options{})
	testkit.OK(t, err)
	object := kube.NewObject(documents[0].Data.(map[string]any), problem.Position{File: "set.yaml", Line: 7})
	return &Object{Object: apply.Object{Object: object, Options: &apply.Options{Bundle: "set"}}, Engine: engine}
}

func place(objects ...*Object) (*tfdoc.Document, error) {
	return Place(Target{
		Stack: "dev", Cluster: "main", RecordNamespace: kube.DefaultNamespace, SensitiveVariables: regexp.MustCompile(`var\.password`),
		Defined: func(kind kube.GroupKind) bool { return kind.Kind == "Kettle" },
	}, objects, order.Result{})
}

func setting(value any, path ...string) func(*Object) {
	return func(o *Object) { o.Body = o.Body.With(value, path...) }
}

func TestWhatAnEngineCannotDoIsRefusedWithItsPlaceAndAWayOut(t *testing.T) {
	const other = "; use engine: kubectl or native"
	waitForReady := func(o *Object) { o.Wait.Conditions = []apply.Condition{{Type: "Ready", Status: "True"}} }
	for name, c := range map[string]struct {
		engine  apply.Engine
		text    string
		change  func(*Object)
		message string
	}{
		"a kind of the same stack": {apply.Kubernetes, kettle, func(*Object) {}, "a kind that the same stack installs" + other},
		"text that is not NFC":     {apply.Kubernetes, configMap, setting("e\u0301", "data", "a"), "would normalize under engine kubernetes" + other},
		"a token":                  {apply.Kubernetes, configMap, setting("${TfToken[TOKEN.1]}", "data", "a"), "would print in plans" + other},
		"a sensitive variable":     {apply.Kubernetes, configMap, setting(expr.Ref("var.password"), "data", "a"), "would print in plans" + other},
		"conditions and fields": {apply.Kubernetes, configMap, func(o *Object) {
			waitForReady(o)
			o.Wait.Fields = []apply.Field{{Path: "data.a", Value: "b"}}
		}, "not both" + other},
		"a Secret of empty keys": {apply.Kubernetes, secret, setting("", "data", "a"), "use engine: native, or give it a rule with leaveFields"},
		"a wait in a bundle":     {apply.Helm, configMap, waitForReady, "cannot wait for conditions or fields" + other},
		"a wait for what is kept": {apply.Kubernetes, configMap, func(o *Object) {
			waitForReady(o)
			o.Keep = true
		}, "cannot wait for conditions or fields" + other},
		"adopting a Secret with a variable": {apply.Kubectl, secret, func(o *Object) {
			setting(expr.Ref("var.plain"), "stringData", "a")(o)
			o.Adopt = true
		}, "their values would land in state"},
	} {
		t.Run(name, func(t *testing.T) {
			o := declare(t, c.engine, c.text)
			c.change(o)
			_, err := place(o)
			testkit.Refused(t, err, "set.yaml:7: "+o.String(), c.message)

			o.Engine, o.Resource = apply.Native, nil
			_, err = place(o)
			testkit.OK(t, err)
		})
	}
}

func TestABundleRefusesAVersionThatItsCRDDoesNotServe(t *testing.T) {
	definition := func(served string) *Object {
		return declare(t, apply.Helm, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kettles.example.com},
			spec: {group: example.com, names: {kind: Kettle}, versions: [{name: v1, served: `+served+`}]}}`)
	}
	_, err := place(definition("false"), declare(t, apply.Helm, kettle))
	testkit.Refused(t, err, "set.yaml:7: Kettle a", "does not serve the version v1")
	_, err = place(definition("true"), declare(t, apply.Helm, kettle))
	testkit.OK(t, err)
}

func TestEachEngineLetsGoOfTheAddressThatAnotherGaveAnObject(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{name: a}]}}"
	for text, keep := range map[string]bool{configMap: true, secret: false, pod: false} {
		placeOn := func(engine apply.Engine) *Object {
			o := declare(t, engine, text)
			o.Keep = keep
			_, err := place(o)
			testkit.OK(t, err)
			return o
		}
		for _, from := range []apply.Engine{apply.Kubectl, apply.Kubernetes} {
			for _, to := range []apply.Engine{apply.Native, apply.Kubectl, apply.Kubernetes, apply.Helm} {
				address := placeOn(from).Resource.Address()
				if forgotten := slices.Contains(FormerAddresses("main", placeOn(to)), address); forgotten != (from != to) {
					t.Errorf("from %s to %s, %s is forgotten: %v", from, to, address, forgotten)
				}
			}
		}
	}
}
