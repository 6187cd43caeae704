package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

var (
	deployments = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}
	pods        = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	services    = schema.GroupVersionResource{Version: "v1", Resource: "services"}
	claims      = schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}
	secrets     = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	configMaps  = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

type listWatcher[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// plainWatch turns off streaming lists, which the pinned etcd is too old to serve.
type plainWatch struct{ *cache.ListWatch }

func (plainWatch) IsWatchListSemanticsUnSupported() bool { return true }

// newInformer stands in for client-go's informer factories, which would compile every typed client.
func newInformer[List runtime.Object](client listWatcher[List], example runtime.Object, selector string) cache.SharedInformer {
	return cache.NewSharedInformer(plainWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = selector
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = selector
			return client.Watch(ctx, options)
		},
	}}, example, 0)
}

// watchObjects caches the objects that match a field selector.
func (c *Cluster) watchObjects(resource schema.GroupVersionResource, selector string) cache.SharedInformer {
	return newInformer(c.Client.Resource(resource), &unstructured.Unstructured{}, selector)
}

// watchNames caches only metadata, since Helm's release Secrets are large.
func (c *Cluster) watchNames(resource schema.GroupVersionResource) cache.SharedInformer {
	return newInformer(c.metadata.Resource(resource), &metav1.PartialObjectMetadata{}, "")
}

// watchCore caches objects of the core group in their Go types.
func (c *Cluster) watchCore(
	resource schema.GroupVersionResource, example runtime.Object, selector fields.Selector,
) cache.SharedInformer {
	source := cache.NewListWatchFromClient(c.core, resource.Resource, corev1.NamespaceAll, selector)
	return cache.NewSharedInformer(plainWatch{source}, example, 0)
}
