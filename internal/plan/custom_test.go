package plan

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const ovenHeader = "{apiVersion: example.com/v1, kind: Oven, metadata: {name: a}, spec: "

func stackWithOven(t *testing.T, spec string) (*Stack, *Unit) {
	stack := emptyStack()
	ovens := addSet(t, stack, "ovens", "", ovenHeader+spec+"}")
	addSet(t, stack, "definitions", "", testkit.Read(t, "../../testdata/custom-resources/definition.yaml"))
	return stack, ovens
}

func TestACustomResourceIsCheckedAsPoliciesLeaveIt(t *testing.T) {
	stack, ovens := stackWithOven(t, "{shelves: 2}")
	refused(t, stack, "ovens.yaml:1: Oven default/a: spec.fuel is required")
	ovens.Policies = []Policy{setting("wood", "spec", "fuel")}
	assemble(t, stack)
	ovens.Policies = []Policy{setting("coal", "spec", "fuel")}
	refused(t, stack, "spec.fuel must be one of")
}

func TestAllowUnknownFieldsAllowsNothingElseInACustomResource(t *testing.T) {
	stack, ovens := stackWithOven(t, "{fuel: wood, shelfs: 2}")
	refused(t, stack, "unknown field spec.shelfs")
	ovens.Objects[0].Options.AllowUnknownFields = true
	assemble(t, stack)
	ovens.Policies = []Policy{setting("gas", "spec", "fuel")}
	refused(t, stack, "gas needs a flue")
}

func TestACRDInAnotherClusterChecksNothing(t *testing.T) {
	stack, ovens := stackWithOven(t, "{shelfs: 2}")
	ovens.Cluster = addCluster(stack, "other")
	assemble(t, stack)
}
