package order

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// parseSelector matches everything if the selector is absent, or not known until Terraform runs.
func parseSelector(written kube.Map) labels.Selector {
	var typed metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &typed) == nil {
		if selector, err := metav1.LabelSelectorAsSelector(&typed); err == nil {
			return selector
		}
	}
	return labels.Everything()
}

func labelsOf(o *kube.Object) labels.Set { return o.Body.StringMap("metadata", "labels") }

// maySelectNamespace judges a namespace that the stack does not declare by its name alone.
func (in *inference) maySelectNamespace(selector labels.Selector, name string) bool {
	known := labels.Set{corev1.LabelMetadataName: name}
	if namespace, found := in.find(kube.Namespace.Named("", name)); found {
		return selector.Matches(labels.Merge(labelsOf(in.objects[namespace]), known))
	}
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return known.Has(r.Key()) && !r.Matches(known)
	})
}
