package kubectl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// The provider's own rollout wait reacts only to later changes, so it hangs on an object that has settled.
// Its wait_for reads the present state, but can only match one field against a pattern. The patterns here
// match Go's printed form of a map: sorted key:value pairs, with spaces between them.

func matching(key, pattern string) tf.FieldMatch {
	return tf.FieldMatch{Key: key, Value: pattern, ValueType: "regex"}
}

func status(pattern string, args ...any) []tf.FieldMatch {
	return []tf.FieldMatch{matching("status", fmt.Sprintf(pattern, args...))}
}

var generationObserved = apply.Current(apply.ObservedGeneration, `\b`)

// sameCount matches a status in which two counts agree in their last three digits, or the first is zero.
func sameCount(first, second string) (matches []tf.FieldMatch) {
	for place := range 3 {
		pairs := []string{fmt.Sprintf(`\b%s:0\b`, first)}
		for digit := range 10 {
			number := fmt.Sprintf(`\d*%d\d{%d}`, digit, place)
			if digit == 0 && place > 0 {
				number = fmt.Sprintf(`(%s|\d{1,%d})`, number, place)
			}
			pairs = append(pairs, fmt.Sprintf(`\b%s:%s .*\b%s:%[2]s\b`, first, number, second))
		}
		matches = append(matches, matching("status", "(?s)"+strings.Join(pairs, "|")))
	}
	return matches
}

func rolloutFinished(o *engine.Object) []tf.FieldMatch {
	const terminating = `( terminatingReplicas:\d+)?`
	replicas, fixed := o.Body.Get("spec", "replicas").(int64)
	fixed = fixed && !o.Autoscaled
	switch {
	case o.GroupKind == kube.DaemonSet:
		const desired = "desiredNumberScheduled"
		return append(sameCount(desired, "updatedNumberScheduled"), sameCount(desired, "numberReady")...)
	case fixed && replicas == 0:
		return nil
	case o.GroupKind == kube.Deployment && fixed:
		return status(`(?s)availableReplicas:%d .* replicas:%[1]d%s updatedReplicas:%[1]d]$`, replicas, terminating)
	case o.GroupKind == kube.Deployment:
		// The count is another's to choose, so the controller's own verdict serves, with no pod unavailable.
		return status(`(?s)availableReplicas:1 .* replicas:1%s updatedReplicas:1]$|`+
			`NewReplicaSetAvailable.*Generation:\d+`+
			`( readyReplicas:\d+ replicas:\d+%[1]s updatedReplicas:\d+|%[1]s)]$`, terminating)
	}
	// A StatefulSet. With a partition, only the pods above it are updated.
	partition, _ := o.Body.Get("spec", "updateStrategy", "rollingUpdate", "partition").(int64)
	switch {
	case fixed && partition == 0:
		return status(`readyReplicas:%d replicas:%[1]d .*updatedReplicas:%[1]d]$`, replicas)
	case fixed:
		return status(`readyReplicas:%d replicas:%[1]d\b`, replicas)
	case partition == 0:
		return append(sameCount("readyReplicas", "replicas"), sameCount("replicas", "updatedReplicas")...)
	}
	return sameCount("readyReplicas", "replicas")
}

func waitFor(o *engine.Object) *registry.Wait {
	wait := registry.WaitOf(o)
	if o.AwaitsRollout() {
		wait.Fields = slices.Concat([]tf.FieldMatch{generationObserved}, rolloutFinished(o), wait.Fields)
	}
	if wait.Conditions == nil && wait.Fields == nil {
		return nil
	}
	return &wait
}
