package reconcile

import (
	"cmp"
	"context"
	"fmt"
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
	namespace := cmp.Or(from.String("namespace"), k.GetNamespace())
	return api.Ref{ID: kind.Named(namespace, from.String("name")), APIVersion: sourceGroup + "/v1"}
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
		apiVersion := strings.TrimPrefix(kind.Group+"/"+entry.String("v"), "/")
		refs = append(refs, api.Ref{ID: kind.Named(parts[0], name), APIVersion: apiVersion})
	}
	return refs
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
