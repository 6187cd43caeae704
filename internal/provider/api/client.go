// Package api makes the provider's requests to one Kubernetes API server.
package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
func on[T any](ctx context.Context, c *Client, ref Ref, send func(context.Context, endpoint) (T, error)) (T, error) {
	at, err := c.endpointOf(ctx, ref)
	if err != nil {
		return *new(T), err
	}
	return request(ctx, c, func(ctx context.Context) (T, error) { return send(ctx, at) })
}

func (c *Client) objects(at endpoint) dynamic.ResourceInterface {
	return c.dynamic.Resource(at.resource).Namespace(at.namespace)
}

func (c *Client) metadataAt(at endpoint) metadata.ResourceInterface {
	return c.metadata.Resource(at.resource).Namespace(at.namespace)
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

// Metadata is all of an object but its content.
type Metadata = metav1.PartialObjectMetadata
