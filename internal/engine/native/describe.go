package native

import (
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// described is an object as the provider gets it.
type described struct {
	*wire.Object
	// Values fill its slots.
	Values []SlotValue
}

// describe writes an object for the provider, but for its edges and a Secret's values.
func describe(o *engine.Object) described {
	d := described{Object: &wire.Object{
		Key: wire.Key(o.ID), APIVersion: o.Body.String("apiVersion"), Position: o.Position.String(),
		HoldsValues: o.HoldsValues(), Prompt: o.Prompt, StandIns: standIns(o), Timeout: wire.Timeout(o.Timeout.Seconds()),
		Keep: o.Kept(), Replace: o.Replace, IfMissing: o.IfMissing, RunsOnce: o.DeletesItself(),
		AdoptsFlux: o.Adopt && o.Prompt != "",
	}}
	if o.GroupKind == kube.Definition {
		d.Defines = o.Defines().String()
	}
	if registry.MayHaveOwnRelease(o) {
		d.FormerRelease = registry.OwnReleaseName(o)
	}
	text := expr.StrictJSON(map[string]any{"body": map[string]any(bodyOf(o)), "wait": waitData(waitOf(o))})
	if expr.Deferred(text) {
		d.SlotMark = wire.SlotMark(text)
		text = expr.WithSlots(text, func(encoded expr.Expr) string {
			// An ephemeral value would reach state through the plan's view of the object.
			d.Values = append(d.Values, SlotValue{
				JSON: expr.Value("ephemeralasnull(%s)", encoded), Sensitive: expr.Value("issensitive(%s)", encoded),
			})
			return wire.Slot(d.SlotMark, len(d.Values)-1)
		})
	}
	d.Template, d.Slots = []byte(text), len(d.Values)
	return d
}

// bodyOf leaves out a Secret's values. Its empty ones go under data, since the server cannot track stringData.
func bodyOf(o *engine.Object) kube.Map {
	if o.GroupKind != kube.Secret {
		return o.Body
	}
	body := o.Body.Without("data").Without("stringData")
	if body["immutable"] == false {
		body = body.Without("immutable")
	}
	for _, field := range []string{"labels", "annotations"} {
		if len(body.Map("metadata", field)) == 0 {
			body = body.Without("metadata", field)
		}
	}
	for _, key := range o.BlankKeys() {
		body = body.With("", "data", key)
	}
	return withRotations(body, o)
}

func standIns(o *engine.Object) (paths []string) {
	if o.GroupKind != kube.Secret {
		return o.StandInBundles()
	}
	for _, key := range o.BlankKeys() {
		paths = append(paths, "data."+key)
	}
	return paths
}

func waitOf(o *engine.Object) wire.Wait {
	wait := wire.Wait{Status: o.GroupKind == kube.Definition || o.AwaitsRollout() || runsToReady(o)}
	if o.GroupKind == kube.APIService && o.Awaited {
		wait.Conditions = []wire.Condition{{Type: "Available", Status: "True"}}
	}
	for _, condition := range o.Wait.Conditions {
		wait.Conditions = append(wait.Conditions, wire.Condition(condition))
	}
	for _, field := range o.Wait.Fields {
		wait.Fields = append(wait.Fields, wire.Field(field))
	}
	return wait
}

var replicaSet = kube.GroupKind{Group: "apps", Kind: "ReplicaSet"}

// runsToReady is for the workloads that have no rollout. A rule's own wait for one, as for Failed, is the only one.
func runsToReady(o *engine.Object) bool {
	if o.GroupKind != kube.Job && o.GroupKind != kube.Pod && o.GroupKind != replicaSet {
		return false
	}
	return o.Awaited && o.GroupKind == kube.Job || !o.SkipRollout && o.Wait.IsZero() && o.Body.Get("spec", "suspend") != true
}

// waitData returns a wait as decoded data, since a field's value may hold a token.
func waitData(wait wire.Wait) map[string]any {
	data := map[string]any{}
	var conditions, fields []any
	for _, condition := range wait.Conditions {
		conditions = append(conditions, map[string]any{"type": condition.Type, "status": condition.Status})
	}
	for _, field := range wait.Fields {
		if field.SameAs != "" {
			fields = append(fields, map[string]any{"path": field.Path, "sameAs": field.SameAs})
		} else {
			fields = append(fields, map[string]any{"path": field.Path, "value": field.Value})
		}
	}
	if wait.Status {
		data["status"] = true
	}
	if conditions != nil {
		data["conditions"] = conditions
	}
	if fields != nil {
		data["fields"] = fields
	}
	return data
}
