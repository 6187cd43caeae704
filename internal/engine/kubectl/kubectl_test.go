package kubectl

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	et "github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

func place(t *testing.T, o *engine.Object) (*Manifest, engine.Placed) {
	e := Engine{registry.New(et.Cluster(o), engine.NewOutput())}
	placed := e.Place(e.Objects)[o]
	testkit.OK(t, e.Out.Problems.Err())
	return placed.Resource.Block.(*Manifest), placed
}

func TestWhatHoldsOthersStaysUnlessATeardownIsAskedFor(t *testing.T) {
	for _, c := range []struct {
		object                *engine.Object
		stays, awaitsDeletion bool
	}{
		{et.Object(t, et.ConfigMap), false, false},
		{et.Object(t, et.ConfigMap, et.Keep), true, false},
		{et.Object(t, et.Namespace), true, false},
		{et.Object(t, et.Namespace, et.Teardown), false, true},
		{et.Object(t, et.Kettle), false, true},
	} {
		block, _ := place(t, c.object)
		testkit.Equal(t, []bool{block.ApplyOnly, block.WaitForDeletion}, []bool{c.stays, c.awaitsDeletion})
	}
}

func TestPlansHideTokensAndSensitiveVariables(t *testing.T) {
	block, _ := place(t, et.Object(t, et.Kettle,
		et.Set(et.Token, "spec", "a"), et.Set(expr.Ref("var.password"), "spec", "b"), et.Set(expr.Ref("var.plain"), "spec",
			"c"),
		et.Set(et.Token, "spec", "files", "app.conf")))
	testkit.Equal(t, block.SensitiveFields, []string{"spec.a", "spec.b", "spec.files"})
}

func TestWhatAControllerFillsInIsNoDrift(t *testing.T) {
	block, _ := place(t, et.Object(t, et.Blank))
	testkit.Equal(t, block.IgnoreFields, []string{"data"})
}

func TestANewVersionOrScopeNeverReplacesAnObject(t *testing.T) {
	block, _ := place(t, et.Object(t, et.Kettle, func(o *engine.Object) {
		o.FormerID = o.ID
		o.SetNamespace("apps")
	}))
	testkit.Equal(t, block.Lifecycle.IgnoreChanges, []string{"api_version", "namespace"})
	testkit.Contains(t, block.Lifecycle.Postcondition[0].ErrorMessage, "set.yaml:7: Kettle apps/a: is cluster-scoped")
}

func TestAFailedWaitTaintsOnlyAResourceThatDeletesNothing(t *testing.T) {
	block, placed := place(t, et.Object(t, et.Deployment))
	waiter := placed.Ready().Block.(*Manifest)
	testkit.Equal(t, block.WaitFor, nil)
	testkit.Equal(t, waiter.ApplyOnly && waiter.WaitFor != nil, true)
	testkit.Equal(t, waiter.Lifecycle.ReplaceTriggeredBy, []string{placed.Resource.Address()})
	testkit.Equal(t, placed.Waiter.After, []*tf.Resource{placed.Resource})

	// A Job that failed should run again.
	block, placed = place(t, et.Object(t, et.Job, func(o *engine.Object) { o.Awaited = true }))
	testkit.Equal(t, block.WaitFor.Conditions, []registry.Condition{{Type: "Complete", Status: "True"}})
	testkit.Equal(t, placed.Waiter, nil)
}
