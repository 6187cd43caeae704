// Package api makes the provider's requests to one Kubernetes API server.
package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// FieldManager is also that of engine kubectl, so a change of engine leaves no field with a former owner.
const FieldManager = "fluxstack"

const (
	// Parallelism is how many requests are under way at once. Watches do not count.
	Parallelism = 32
	// The server gives up on a request after a minute.
	requestTimeout = 70 * time.Second
)

// Client is safe for concurrent use.
type Client struct {
	// Server is a digest of the server's address and certificate authority.
	Server string

	raw      rest.Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
	slots    chan struct{}
	// versions holds a *groupVersion for each apiVersion.
	versions sync.Map
}

// New makes no request.
func New(connection Connection) (*Client, error) {
	config, err := connection.config()
	if err != nil {
		return nil, err
	}
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	raw, err := rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), transport)
	if err != nil {
		return nil, err
	}
	metadataClient, err := metadata.NewForConfigAndClient(config, transport)
	if err != nil {
		return nil, err
	}
	if err := rest.LoadTLSFiles(config); err != nil {
		return nil, err
	}
	return &Client{
		Server: fmt.Sprintf("%.4x", sha256.Sum256(append([]byte(config.Host), config.CAData...))),
		raw:    raw, dynamic: dynamic.New(raw), metadata: metadataClient, slots: make(chan struct{}, Parallelism),
	}, nil
}

// Ref is an object as a manifest names it.
type Ref struct {
	kube.ID
	APIVersion string
}

// Object is an object as the server returned it.
type Object = unstructured.Unstructured

// request makes one request, once a slot is free.
func request[T any](ctx context.Context, c *Client, send func(context.Context) (T, error)) (result T, err error) {
	select {
	case c.slots <- struct{}{}:
	case <-ctx.Done():
		return result, ctx.Err()
	}
	defer func() { <-c.slots }()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return send(ctx)
}

// on makes one request to the endpoint that serves ref.
func on[T any](ctx context.Context, c *Client, ref Ref, send func(context.Context, endpoint) (T, error)) (result T, err error) {
	at, err := c.endpointOf(ctx, ref)
	if err != nil {
		return result, err
	}
	return request(ctx, c, func(ctx context.Context) (T, error) { return send(ctx, at) })
}

func (c *Client) objects(at endpoint) dynamic.ResourceInterface {
	return c.dynamic.Resource(at.resource).Namespace(at.namespace)
}

// Ping reports whether the server answers, and takes the login.
func (c *Client) Ping(ctx context.Context) error {
	return c.read(ctx, "/api", &metav1.APIVersions{})
}

func (c *Client) read(ctx context.Context, path string, into any) error {
	content, err := request(ctx, c, func(ctx context.Context) ([]byte, error) {
		result := c.raw.Get().AbsPath(path).Do(ctx)
		content, _ := result.Raw() // its error lacks the server's own message
		return content, result.Error()
	})
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

// Get returns nil for an object that is absent.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	object, err := on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Get(ctx, ref.Name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// List returns the objects of ref's kind and namespace that the options select.
func (c *Client) List(ctx context.Context, ref Ref, options metav1.ListOptions) ([]Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) ([]Object, error) {
		list, err := c.objects(at).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
}

var dryRun = []string{metav1.DryRunAll}

// Apply applies a body server-side, and takes its fields from other managers.
func (c *Client) Apply(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return c.apply(ctx, ref, body, nil)
}

// TryApply returns what Apply would make of the object.
func (c *Client) TryApply(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return c.apply(ctx, ref, body, dryRun)
}

func (c *Client) apply(ctx context.Context, ref Ref, body kube.Map, dryRun []string) (*Object, error) {
	options := metav1.PatchOptions{FieldManager: FieldManager, Force: new(true), DryRun: dryRun}
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		content, err := json.Marshal(at.place(body))
		if err != nil {
			return nil, err
		}
		return c.objects(at).Patch(ctx, ref.Name, types.ApplyPatchType, content, options)
	})
}

// TryCreate reports whether the server would take the body as a new object, were its name free.
func (c *Client) TryCreate(ctx context.Context, ref Ref, body kube.Map) error {
	options := metav1.CreateOptions{FieldManager: FieldManager, DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict}
	_, err := on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Create(ctx, &Object{Object: at.place(body)}, options)
	})
	// The server looks at the name last.
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// SetManagers rewrites who owns which field. It fails with a conflict if the object has changed since it was read.
func (c *Client) SetManagers(ctx context.Context, ref Ref, live *Object, managers []metav1.ManagedFieldsEntry) (*Object, error) {
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {ResourceVersion: live.GetResourceVersion(), ManagedFields: managers}})
	if err != nil {
		return nil, err
	}
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	})
}

// Patch applies a JSON patch.
func (c *Client) Patch(ctx context.Context, ref Ref, patch []byte) (*Object, error) {
	return c.patch(ctx, ref, patch, nil)
}

// TryPatch returns what Patch would make of the object.
func (c *Client) TryPatch(ctx context.Context, ref Ref, patch []byte) (*Object, error) {
	return c.patch(ctx, ref, patch, dryRun)
}

func (c *Client) patch(ctx context.Context, ref Ref, patch []byte, dryRun []string) (*Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Patch(ctx, ref.Name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: FieldManager, DryRun: dryRun})
	})
}

// Delete asks for the deletion of this very object, and not of another with its name.
func (c *Client) Delete(ctx context.Context, ref Ref, uid types.UID) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	ref, err := c.inAnyVersion(ctx, ref)
	if err == nil {
		_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (struct{}, error) {
			return struct{}{}, c.objects(at).Delete(ctx, ref.Name, options)
		})
	}
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) || IsUnknownKind(err) {
		return nil
	}
	return err
}
