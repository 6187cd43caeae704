package native

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func describeBody(body kube.Map) described {
	object := kube.NewObject(body.With("one", "metadata", "name"), problem.Position{})
	return describe(&engine.Object{Object: apply.Object{Object: object, Options: &apply.Options{}}})
}

func TestNoTextAroundASlotOrInItChangesAnythingElse(t *testing.T) {
	random := testkit.Random()
	lookalikes := []string{"", "@input0@", `"@input1@"`, "@input_0@", "@", "input0@", `"`, `\`}
	text := func() string { return testkit.Awkward(random) + lookalikes[random.IntN(len(lookalikes))] }
	for range 500 {
		before, after, value := text(), text(), text()
		d := describeBody(kube.Map{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{
			"a": expr.Literal(before) + expr.Ref("var.text") + expr.Literal(after),
			"b": expr.Value("var.number"),
			"c": expr.Literal(after),
		}})
		encoded, err := json.Marshal(value)
		testkit.OK(t, err)
		var spec wire.Spec
		testkit.OK(t, json.Unmarshal(d.Fill([]string{string(encoded), "3"}), &spec))
		testkit.Equal(t, spec.Body.Map("data"), kube.Map{"a": before + value + after, "b": 3.0, "c": after})
	}
}

func TestTheProvidersFileHoldsNoValueOfASecret(t *testing.T) {
	d := describeBody(kube.Map{"apiVersion": "v1", "kind": "Secret"}.With("plain", "stringData", "a").With("YmFzZTY0",
		"data", "b"))
	encoded, err := json.Marshal(d.Object)
	testkit.OK(t, err)
	if text := string(encoded); !d.HoldsValues || strings.Contains(text, "plain") || strings.Contains(text, "YmFzZTY0") {
		t.Errorf("the Secret is described as %s", text)
	}
}
