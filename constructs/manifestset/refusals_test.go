package manifestset_test

import (
	"encoding/json"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestFieldsThatASetWouldIgnoreAreRefused(t *testing.T) {
	withVar := func(v manifestset.Var) manifestset.Config {
		return manifestset.Config{Sources: inline(configMap + "data:\n  a: ${a}"), Vars: map[string]manifestset.Var{"a": v}}
	}
	job := inline("{apiVersion: batch/v1, kind: Job, metadata: {name: a}}")
	wait := []manifestset.Rule{{Wait: new(true)}}
	scopes := map[string]manifestset.Scope{"ConfigMap": manifestset.ClusterScoped}
	construct.Refuses(t, map[string]manifestset.Config{
		"vars.a.sensitive: is for a Terraform variable":  withVar(manifestset.Var{Text: "b", Sensitive: true}),
		"vars.a.allowEmpty: is for a Terraform variable": withVar(manifestset.Var{AllowEmpty: true}),
		"exclude: leaves out files":                      {Sources: inline(configMap), Exclude: []string{"a"}},
		"scopes.ConfigMap: is a built-in kind":           {Sources: inline(configMap), Scopes: scopes},
		"rules.0.wait: engine native has no wait":        {Sources: inline(configMap), Rules: wait},
		"rules.0.wait: engine kubectl has no wait":       {Sources: job, Rules: wait, Engine: manifestset.Kubectl},
		"rules.0.adopt: is for the registry engines":     {Sources: job, Rules: []manifestset.Rule{{Adopt: true}}},
		"rules.0.replace: needs engine native": {
			Sources: job, Rules: []manifestset.Rule{{Replace: true}}, Engine: manifestset.Helm,
		},
	})
	construct.Synth(t, manifestset.Config{Sources: job, Rules: wait})
	ready := []manifestset.Rule{{Wait: new(true), Conditions: []string{"Ready"}}}
	construct.Synth(t, manifestset.Config{Sources: inline(configMap), Rules: ready})
}

func TestWhatWouldPlanToDeleteObjectsIsRefused(t *testing.T) {
	construct.Refuses(t, map[string]manifestset.Config{
		"sources: hold no objects":       {Sources: app, Filter: manifestset.Filter{Exclude: []manifestset.Selector{{}}}},
		"sources.1: it holds no objects": {Sources: append(inline(configMap), inline("# gone")...)},
		"items must be a list":           {Sources: inline(configMap + "---\n{apiVersion: v1, kind: List, items: {a: b}}")},
		"is a list or plain text":        {Sources: inline(configMap + "---\n- kind: Secret")},
		"inline and path exclude":        {Sources: []manifestset.Source{{Path: "testdata/app.yaml", Inline: configMap}}},
	})
}

func TestASensitiveVariableIsDeclaredSo(t *testing.T) {
	vars := map[string]manifestset.Var{"a": {Variable: "a", Sensitive: true}}
	built := construct.Synth(t, manifestset.Config{Sources: inline(configMap + "data:\n  a: ${a}"), Vars: vars})
	var tree struct {
		Variable map[string]struct{ Sensitive bool }
	}
	testkit.OK(t, json.Unmarshal([]byte(built.JSON()), &tree))
	testkit.Equal(t, tree.Variable["a"].Sensitive, true)
}

func TestWhatKubectlGetPrintsIsAppliedWithoutItsCopyOfTheSecret(t *testing.T) {
	const printed = "{apiVersion: v1, kind: Secret, stringData: {a: b}, metadata: {name: a, " +
		"annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}}"
	construct.Synth(t, manifestset.Config{Sources: inline(printed)}).AssertAbsent("hunter2")
}
