package kube

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Find is "kubectl get" without a process. It takes a kind or its short name, in any case, and leaves out managed
// fields. It returns nil if the object is absent or its kind is unknown.
func (c *Cluster) Find(ctx context.Context, kind, namespace, name string) (*unstructured.Unstructured, error) {
	resource, namespaced, err := c.resolve(strings.ToLower(kind))
	if err != nil || resource.Empty() {
		return nil, err
	}
	if !namespaced {
		namespace = ""
	}
	object, err := c.Client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	object.SetManagedFields(nil)
	return object, nil
}

// resolve keeps no cache, since CRDs come and go.
func (c *Cluster) resolve(kind string) (resource schema.GroupVersionResource, namespaced bool, err error) {
	client, err := discovery.NewDiscoveryClientForConfigAndClient(&rest.Config{Host: c.Host}, c.http)
	if err != nil {
		return resource, false, err
	}
	lists, err := client.ServerPreferredResources()
	// Nothing answers for an APIService here.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return resource, false, err
	}
	for _, list := range lists {
		for _, served := range list.APIResources {
			if strings.ToLower(served.Kind) == kind || served.Name == kind || slices.Contains(served.ShortNames, kind) {
				version, err := schema.ParseGroupVersion(list.GroupVersion)
				return version.WithResource(served.Name), served.Namespaced, err
			}
		}
	}
	return resource, false, nil
}
