package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Stage is a step of Helm's install.
type Stage int

// The stages, in order.
const (
	Definitions Stage = iota
	PreHooks
	Main
	PostHooks
	never
)

// IsHook is true of the stages whose objects are applied one after another, in the order that Render gives them.
func (s Stage) IsHook() bool { return s == PreHooks || s == PostHooks }

const eventsKey, weightKey = "helm.sh/hook", "helm.sh/hook-weight"

// ChangedHookKey returns an annotation that has settled the object's stage or turn, if body has another value for it.
func (o *Object) ChangedHookKey(body kube.Map) string {
	for _, key := range []string{eventsKey, weightKey} {
		if body.String("metadata", "annotations", key) != o.Annotation(key) {
			return key
		}
	}
	return ""
}

func eventsOf(o *kube.Object) (events []string) {
	for event := range strings.SplitSeq(o.Annotation(eventsKey), ",") {
		events = append(events, strings.ToLower(strings.TrimSpace(event)))
	}
	return events
}

// stageOf goes by a hook's place in an install, if it has one. A migration that follows an install and precedes an
// upgrade cannot run before there is a database.
func stageOf(o *kube.Object) Stage {
	_, isHook := o.Body.Map("metadata", "annotations")[eventsKey]
	switch events := eventsOf(o); {
	case !isHook:
		return Main
	case slices.Contains(events, "pre-install"):
		return PreHooks
	case slices.Contains(events, "post-install"):
		return PostHooks
	case slices.Contains(events, "pre-upgrade"):
		return PreHooks
	case slices.Contains(events, "post-upgrade"):
		return PostHooks
	}
	return never
}

// RunsOnUpgrade reports whether Helm would run a hook again at each upgrade.
func (o *Object) RunsOnUpgrade() bool {
	events := eventsOf(&o.Object)
	return slices.Contains(events, "pre-upgrade") || slices.Contains(events, "post-upgrade")
}

// inHookOrder sorts objects by stage, and hooks as Helm does: by weight, name and kind.
func inHookOrder(objects []Object) []Object {
	slices.SortStableFunc(objects, func(a, b Object) int {
		if a.Stage != b.Stage || !a.Stage.IsHook() {
			return cmp.Compare(a.Stage, b.Stage)
		}
		return cmp.Or(cmp.Compare(a.weight(), b.weight()), strings.Compare(a.Name, b.Name), a.kindRank()-b.kindRank())
	})
	return objects
}

// weight is 0 where it is no number, as in Helm.
func (o *Object) weight() int {
	weight, _ := strconv.Atoi(o.Annotation(weightKey))
	return weight
}

func (o *Object) kindRank() int {
	if rank := slices.Index(releaseutil.InstallOrder, o.Kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
