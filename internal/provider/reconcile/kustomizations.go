package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

const (
	sourceGroup = "source.toolkit.fluxcd.io"
	// syncRequest is the annotation that "flux reconcile" writes.
	syncRequest = "reconcile.fluxcd.io/requestedAt"
	// fetchPatience and syncPatience bound the waits for a source and a Kustomization, whose controllers may be down.
	fetchPatience = 20 * time.Second
	syncPatience  = time.Minute
)

var (
	kustomizationKind = kube.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	allKustomizations = api.Ref{ID: kustomizationKind.Named("", ""), APIVersion: kustomizationKind.Group + "/v1"}
)

// kustomization is one of Flux's, as the server returned it.
type kustomization struct{ *api.Object }

func (k kustomization) fields() kube.Map { return k.Object.Object }

func (k kustomization) String() string { return k.GetNamespace() + "/" + k.GetName() }

func (k kustomization) ref() api.Ref {
	return api.Ref{ID: kustomizationKind.Named(k.GetNamespace(), k.GetName()), APIVersion: k.GetAPIVersion()}
}

func (k kustomization) source() api.Ref {
	from := k.fields().Map("spec", "sourceRef")
	kind := kube.GroupKind{Group: sourceGroup, Kind: from.String("kind")}
	return api.Ref{ID: kind.Named(cmp.Or(from.String("namespace"), k.GetNamespace()), from.String("name")), APIVersion: sourceGroup + "/v1"}
}

// inventory lists what the repository held at the last sync, the objects that Flux skipped included.
func (k kustomization) inventory() (refs []api.Ref) {
	for _, entry := range k.fields().Maps("status", "inventory", "entries") {
		// An id is NAMESPACE_NAME_GROUP_KIND, with two underscores for each colon in the name of a role or binding.
		parts := strings.Split(entry.String("id"), "_")
		last := len(parts) - 1
		if last < 3 {
			continue
		}
		kind := kube.GroupKind{Group: parts[last-1], Kind: parts[last]}
		name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
		refs = append(refs, api.Ref{ID: kind.Named(parts[0], name), APIVersion: strings.TrimPrefix(kind.Group+"/"+entry.String("v"), "/")})
	}
	return refs
}

func readyCondition(object kube.Map) kube.Map {
	for _, condition := range object.Maps("status", "conditions") {
		if condition.String("type") == "Ready" {
			return condition
		}
	}
	return nil
}

// listKustomizations returns those that apply to this cluster. It finds none without Flux, or the right to list them.
func listKustomizations(ctx context.Context, client *api.Client) ([]kustomization, error) {
	objects, err := patiently(ctx, func() ([]api.Object, error) { return client.ListEverywhere(ctx, allKustomizations) })
	if api.IsUnknownKind(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot tell what Flux holds: %w", err)
	}
	var found []kustomization
	for i := range objects {
		k := kustomization{&objects[i]}
		if k.GetDeletionTimestamp() == nil && k.fields().Get("spec", "kubeConfig") == nil {
			found = append(found, k)
		}
	}
	return found, nil
}

// holdings gives the Kustomizations whose repositories hold each object. It asks the cluster once, if it is called.
type holdings func() (map[kube.ID][]kustomization, error)

func holdingsIn(ctx context.Context, client *api.Client) holdings {
	return sync.OnceValues(func() (map[kube.ID][]kustomization, error) {
		all, err := listKustomizations(ctx, client)
		holders := map[kube.ID][]kustomization{}
		for _, k := range all {
			for _, ref := range k.inventory() {
				holders[ref.ID] = append(holders[ref.ID], k)
			}
		}
		return holders, err
	})
}

func requestSync(ctx context.Context, client *api.Client, ref api.Ref) error {
	request := time.Now().UTC().Format(time.RFC3339Nano)
	return client.PatchMetadata(ctx, ref, waiterManager, kube.Map{"annotations": kube.Map{syncRequest: request}})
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
	if requestSync(ctx, client, source) != nil {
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
	return object.String("status", "lastAppliedRevision") == revision || hasFailed && object.String("status", "lastAttemptedRevision") == revision
}

// poll ends when the object passes, is gone or cannot be read, or when ctx does.
func poll(ctx context.Context, client *api.Client, ref api.Ref, passes func(kube.Map) bool) {
	var backoff api.Backoff
	for {
		live, err := patiently(ctx, func() (*api.Object, error) { return client.Get(ctx, ref) })
		if err != nil || live == nil || passes(live.Object) || !backoff.Sleep(ctx) {
			return
		}
	}
}
