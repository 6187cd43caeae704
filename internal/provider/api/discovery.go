package api

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Only the API groups in use are looked up, so that one broken APIService holds up nothing else.

// endpoint is where the server keeps objects of one kind. The namespace of a cluster-scoped kind is empty.
type endpoint struct {
	resource  schema.GroupVersionResource
	namespace string
}

// place gives a body the namespace that the server's scope for its kind calls for.
func (at endpoint) place(body kube.Map) kube.Map {
	if at.namespace == "" {
		return body.Without("metadata", "namespace")
	}
	return body.With(at.namespace, "metadata", "namespace")
}

type groupVersion struct {
	sync.Mutex
	kinds map[string]metav1.APIResource
	err   error
	read  time.Time
}

// missAge is how long a look-up that found nothing stands, so that many objects of a missing kind share one.
const missAge = 100 * time.Millisecond

type unknownKindError struct{ ref Ref }

func (e unknownKindError) Error() string {
	return fmt.Sprintf("the cluster does not serve %s in %s; add its CRD, or depend on what installs it",
		e.ref.Kind, e.ref.APIVersion)
}

// IsUnknownKind reports whether the server lacks an object's kind or version.
func IsUnknownKind(err error) bool { return errors.As(err, &unknownKindError{}) }

func (c *Client) endpointOf(ctx context.Context, ref Ref) (endpoint, error) {
	entry, _ := c.versions.LoadOrStore(ref.APIVersion, &groupVersion{})
	version := entry.(*groupVersion)
	version.Lock()
	defer version.Unlock()
	if _, known := version.kinds[ref.Kind]; !known && time.Since(version.read) > missAge {
		version.kinds, version.err = c.kindsIn(ctx, ref.APIVersion)
		version.read = time.Now()
	}
	served, known := version.kinds[ref.Kind]
	switch {
	case version.err != nil:
		return endpoint{}, version.err
	case !known:
		return endpoint{}, unknownKindError{ref}
	}
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	at := endpoint{resource: kind.GroupVersion().WithResource(served.Name)}
	if served.Namespaced {
		at.namespace = ref.Namespace
	}
	if served.Namespaced && ref.Namespace == "" {
		at.namespace = kube.DefaultNamespace
	}
	return at, nil
}

func (c *Client) kindsIn(ctx context.Context, apiVersion string) (map[string]metav1.APIResource, error) {
	path := "/api/" + apiVersion
	if strings.Contains(apiVersion, "/") {
		path = "/apis/" + apiVersion
	}
	var list metav1.APIResourceList
	if err := c.read(ctx, path, &list); err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	kinds := map[string]metav1.APIResource{}
	for _, resource := range list.APIResources {
		if !strings.Contains(resource.Name, "/") {
			kinds[resource.Kind] = resource
		}
	}
	return kinds, nil
}

// inAnyVersion finds an object whose version is no longer served, or not yet.
func (c *Client) inAnyVersion(ctx context.Context, ref Ref) (Ref, error) {
	_, unknown := c.endpointOf(ctx, ref)
	if !IsUnknownKind(unknown) || ref.Group == "" {
		return ref, unknown
	}
	var group metav1.APIGroup
	if err := c.read(ctx, "/apis/"+ref.Group, &group); err != nil && !apierrors.IsNotFound(err) {
		return ref, err
	}
	for _, version := range group.Versions {
		other := Ref{ID: ref.ID, APIVersion: version.GroupVersion}
		if _, err := c.endpointOf(ctx, other); !IsUnknownKind(err) {
			return other, err
		}
	}
	return ref, unknown
}

// Namespace returns the namespace that the server puts an object in: none, if its kind is cluster-scoped.
func (c *Client) Namespace(ctx context.Context, ref Ref) (string, error) {
	at, err := c.endpointOf(ctx, ref)
	return at.namespace, err
}
