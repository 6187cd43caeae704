package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	// readPatience is how long a plan bears with a server that is out of reach or throttling.
	readPatience = 15 * time.Second
	// writePatience is how long an apply retries what may pass, unless the object's timeout is shorter.
	writePatience = 2 * time.Minute
	// settlingTime is how long the server may take to act on another object's change, such as a CRD's new schema.
	settlingTime = 15 * time.Second
)

// patiently repeats a read while the server is out of reach or throttling.
func patiently[T any](ctx context.Context, read func() (T, error)) (T, error) {
	return api.Retry(ctx, readPatience, api.IsInterruption, read)
}

func readObject(ctx context.Context, client *api.Client, ref api.Ref) (*api.Object, error) {
	return patiently(ctx, func() (*api.Object, error) { return client.Get(ctx, ref) })
}

// metadataSource is a client, or a survey.
type metadataSource interface {
	Metadata(context.Context, api.Ref) (*api.Metadata, error)
}

func readMetadata(ctx context.Context, from metadataSource, ref api.Ref) (*api.Metadata, error) {
	return patiently(ctx, func() (*api.Metadata, error) { return from.Metadata(ctx, ref) })
}

// metadataOf has nil for each object that is absent, or that could not be read.
func metadataOf(ctx context.Context, client *api.Client, refs []api.Ref) ([]*api.Metadata, error) {
	survey := client.Survey(ctx, refs)
	lives, errs := make([]*api.Metadata, len(refs)), make([]error, len(refs))
	each(len(refs), func(i int) { lives[i], errs[i] = readMetadata(ctx, survey, refs[i]) })
	return lives, cmp.Or(errs...)
}

// liveObjects holds objects by their keys.
type liveObjects map[string]*api.Metadata

// existing returns those of the records' objects that exist.
func existing(ctx context.Context, client *api.Client, records Records) (liveObjects, error) {
	keys := slices.Sorted(maps.Keys(records))
	refs := make([]api.Ref, len(keys))
	for i, key := range keys {
		refs[i] = records[key].ref(key)
	}
	lives, err := metadataOf(ctx, client, refs)
	found := liveObjects{}
	for i, live := range lives {
		if live != nil {
			found[keys[i]] = live
		}
	}
	return found, err
}

// persistently repeats a request for as long as its failure may pass. A kind or a namespace may be on its way.
func persistently[T any](ctx context.Context, timeout wire.Timeout, send func() (T, error)) (T, error) {
	return api.Retry(ctx, min(timeout.Duration(), writePatience), func(err error) bool {
		return api.IsPassing(err) || api.IsUnknownKind(err) || apierrors.IsNotFound(err)
	}, send)
}

// persist is persistently for a request with no result.
func persist(ctx context.Context, timeout wire.Timeout, send func() error) error {
	_, err := persistently(ctx, timeout, func() (struct{}, error) { return struct{}{}, send() })
	return err
}
