package engine

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Described is an object as the provider gets it.
type Described struct {
	*wire.Object
	// Values fill its slots.
	Values []tf.SlotValue
}

// Describe writes an object of engine native for the provider, but for its edges and a Secret's values.
func Describe(o *Object) Described {
	d := Described{Object: &wire.Object{
		Key: wire.Key(o.ID), APIVersion: o.Body.String("apiVersion"), Position: o.Position.String(),
		HoldsValues: o.holdsValues(), Prompt: o.Prompt, StandIns: standIns(o), Timeout: wire.Timeout(o.Timeout.Seconds()),
		Keep: o.Kept(), Replace: o.Replace, IfMissing: o.IfMissing, RunsOnce: o.deletesItself(),
		AdoptsFlux: o.Adopt && o.Prompt != "",
	}}
	if o.GroupKind == kube.Definition {
		d.Defines = o.Defines().String()
	}
	if mayHaveOwnRelease(o.GroupKind) || o.Keep {
		d.FormerRelease = ownReleaseName(o)
	}
	text := expr.StrictJSON(map[string]any{"body": map[string]any(nativeBody(o)), "wait": waitData(nativeWait(o))})
	if expr.Deferred(text) {
		d.SlotMark = wire.SlotMark(text)
		text = expr.WithSlots(text, func(encoded expr.Expr) string {
			// An ephemeral value would reach state through the plan's view of the object.
			d.Values = append(d.Values, tf.SlotValue{JSON: expr.Value("ephemeralasnull(%s)", encoded), Sensitive: expr.Value("issensitive(%s)", encoded)})
			return wire.Slot(d.SlotMark, len(d.Values)-1)
		})
	}
	d.Template, d.Slots = []byte(text), len(d.Values)
	return d
}

// nativeBody leaves out a Secret's values. Its empty ones go under data, since the server cannot track stringData.
func nativeBody(o *Object) kube.Map {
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
	for _, key := range blankKeys(o) {
		body = body.With("", "data", key)
	}
	return body
}

func blankKeys(secret *Object) []string {
	if secret.holdsValues() {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(secret.Body.Map("data"))), maps.Keys(secret.Body.Map("stringData")))
	slices.Sort(keys)
	return keys
}

func standIns(o *Object) (paths []string) {
	if o.GroupKind != kube.Secret {
		return filledByOthers(o)
	}
	for _, key := range blankKeys(o) {
		paths = append(paths, "data."+key)
	}
	return paths
}

func nativeWait(o *Object) wire.Wait {
	wait := wire.Wait{Status: o.GroupKind == kube.Definition || rollsOut(o) || runsToReady(o)}
	if o.GroupKind == kube.APIService && o.awaited {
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
func runsToReady(o *Object) bool {
	if o.GroupKind != kube.Job && o.GroupKind != kube.Pod && o.GroupKind != replicaSet {
		return false
	}
	return o.awaited && o.GroupKind == kube.Job || o.AwaitRollout && !o.hasOwnWait() && o.Body.Get("spec", "suspend") != true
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

// Unadoptable reports whether the object's resource fails when the object exists already.
func (o *Object) Unadoptable() bool {
	switch o.Resource.Block.(type) {
	case *tf.Secret:
		return true
	case *tf.KubernetesManifest:
		return !o.Adopt
	}
	return false
}

// BundlePattern matches the names of a stack's releases of engine helm. A long name ends in a hash instead of a phase.
func BundlePattern(stack string) string {
	prefix := regexp.QuoteMeta(strings.Trim(kube.Slug(stack, '-'), "-"))
	return "^" + prefix + "-(.*-(" + strings.Join(apply.Phases(), "|") + `)(-\d+of\d+)?|.{20,}-[0-9a-f]{8})$`
}
