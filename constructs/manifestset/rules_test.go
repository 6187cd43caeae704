package manifestset_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestLeftFieldsMayHoldDotsAndListItems(t *testing.T) {
	text := "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {selector: {a.b/c.d: e, f: g}, ports: [{port: 1, nodePort: 2}, {port: 3, nodePort: 4}]}}"
	built := construct.Synth(t, manifestset.Config{
		Sources: inline(text),
		Rules:   []manifestset.Rule{{LeaveFields: []string{"spec.selector.a.b/c.d", "spec.ports[*].nodePort"}}},
	})
	testkit.Equal(t, expr.JSON(built.Object("Service", "default", "a").Object["spec"]),
		`{"ports":[{"port":1},{"port":3}],"selector":{"f":"g"}}`)
}
