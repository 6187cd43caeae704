package reconcile

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

func requestSync(ctx context.Context, client *api.Client, ref api.Ref) error {
	request := time.Now().UTC().Format(time.RFC3339Nano)
	return client.Merge(ctx, ref, waiterManager, kube.Map{}.With(request, "metadata", "annotations", syncRequest))
}

// catchUp has Flux fetch and apply what was committed since its last poll, so that the inventories tell of an object
// that has just moved to a repository. It reports whether there was anything to ask. A Flux that is suspended, failing
// or not ours to prompt must not stop every delete, so nothing here is an error.
func catchUp(ctx context.Context, client *api.Client) bool {
	all, _ := listKustomizations(ctx, client)
	bySource := map[api.Ref][]kustomization{}
	for _, k := range all {
		if k.fields().Get("spec", "suspend") != true {
			bySource[k.source()] = append(bySource[k.source()], k)
		}
	}
	sources := slices.Collect(maps.Keys(bySource))
	each(len(sources), func(i int) {
		revision := fetch(ctx, client, sources[i])
		if revision == "" {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, syncPatience)
		defer cancel()
		for _, k := range bySource[sources[i]] {
			if !k.isStuckOnDependency() {
				poll(ctx, client, k.ref(), func(now kube.Map) bool { return hasTried(now, revision) })
			}
		}
	})
	return len(sources) > 0
}

// fetch returns a source's revision once it has looked for a new one, or nothing if it does not look.
func fetch(ctx context.Context, client *api.Client, source api.Ref) (revision string) {
	ctx, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	if err := requestSync(ctx, client, source); err != nil {
		return ""
	}
	poll(ctx, client, source, func(now kube.Map) bool {
		// An ExternalArtifact is filled by another object's controller.
		isPassive := now.Get("spec", "suspend") == true || source.Kind == "ExternalArtifact"
		handled := now.String("status", "lastHandledReconcileAt")
		if !isPassive && handled != now.String("metadata", "annotations", syncRequest) {
			return false
		}
		revision = now.String("status", "artifact", "revision")
		return true
	})
	return revision
}

const dependencyNotReady = "DependencyNotReady"

// isStuckOnDependency reports whether a Kustomization has been waiting for another for longer than we would.
func (k kustomization) isStuckOnDependency() bool {
	ready := readyCondition(k.fields())
	since, _ := time.Parse(time.RFC3339, ready.String("lastTransitionTime"))
	return ready.String("reason") == dependencyNotReady && time.Since(since) > syncPatience
}

func hasTried(object kube.Map, revision string) bool {
	ready := readyCondition(object)
	hasFailed := ready.String("status") == "False" && ready.String("reason") != dependencyNotReady
	status := object.Map("status")
	return status["lastAppliedRevision"] == revision || hasFailed && status["lastAttemptedRevision"] == revision
}

func readyCondition(object kube.Map) kube.Map {
	for _, condition := range object.Maps("status", "conditions") {
		if condition.String("type") == "Ready" {
			return condition
		}
	}
	return nil
}

// poll ends when the object passes, is gone or cannot be read, or when ctx does.
func poll(ctx context.Context, client *api.Client, ref api.Ref, passes func(kube.Map) bool) {
	var backoff api.Backoff
	for ctx.Err() == nil {
		live, err := readObject(ctx, client, ref)
		if err != nil || live == nil || passes(live.Object) {
			return
		}
		backoff.Sleep(ctx)
	}
}
