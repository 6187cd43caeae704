package kube

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
)

// newCoreClient speaks protobuf, which is cheap for thousands of pods. client-go's own would compile every API group.
func newCoreClient(config rest.Config, client *http.Client) (*rest.RESTClient, error) {
	scheme := runtime.NewScheme()
	err := corev1.AddToScheme(scheme)
	if err != nil {
		return nil, err
	}
	config.APIPath = "/api"
	config.GroupVersion = &corev1.SchemeGroupVersion
	config.ContentType = runtime.ContentTypeProtobuf
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientForConfigAndClient(&config, client)
}

// updateStatus fails with a conflict if the object has changed since it was read.
func (c *Cluster) updateStatus(ctx context.Context, resource schema.GroupVersionResource, object metav1.Object) error {
	return c.core.Put().Namespace(object.GetNamespace()).Resource(resource.Resource).Name(object.GetName()).
		SubResource("status").Body(object).Do(ctx).Error()
}
