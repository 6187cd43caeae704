package kube

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// podNeeds lists the objects without which a workload's pods cannot start.
func podNeeds(object *unstructured.Unstructured) ([]ref, error) {
	raw, ok := field(object.Object, "spec", "template", "spec").(fields)
	if !ok || field(object.Object, "spec", "replicas") == int64(0) {
		return nil, nil
	}
	var pod corev1.PodSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &pod); err != nil {
		return nil, err
	}

	var needs []ref
	need := func(resource schema.GroupVersionResource, name string, optional *bool) {
		if optional == nil || !*optional {
			needs = append(needs, ref{resource, object.GetNamespace() + "/" + name})
		}
	}
	need(accounts, cmp.Or(pod.ServiceAccountName, "default"), nil)

	// A StatefulSet's claim template replaces a volume of the same name.
	templates, _ := field(object.Object, "spec", "volumeClaimTemplates").([]any)
	for _, volume := range pod.Volumes {
		switch {
		case slices.ContainsFunc(templates, func(t any) bool { return field(t, "metadata", "name") == volume.Name }):
		case volume.Secret != nil:
			need(secrets, volume.Secret.SecretName, volume.Secret.Optional)
		case volume.ConfigMap != nil:
			need(configMaps, volume.ConfigMap.Name, volume.ConfigMap.Optional)
		case volume.PersistentVolumeClaim != nil:
			need(claims, volume.PersistentVolumeClaim.ClaimName, nil)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					need(secrets, source.Secret.Name, source.Secret.Optional)
				}
				// A real cluster publishes kube-root-ca.crt in every namespace.
				if source.ConfigMap != nil && source.ConfigMap.Name != "kube-root-ca.crt" {
					need(configMaps, source.ConfigMap.Name, source.ConfigMap.Optional)
				}
			}
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				need(secrets, from.SecretRef.Name, from.SecretRef.Optional)
			}
			if from.ConfigMapRef != nil {
				need(configMaps, from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
			}
		}
		for _, env := range container.Env {
			if env.ValueFrom == nil {
				continue
			}
			if key := env.ValueFrom.SecretKeyRef; key != nil {
				need(secrets, key.Name, key.Optional)
			}
			if key := env.ValueFrom.ConfigMapKeyRef; key != nil {
				need(configMaps, key.Name, key.Optional)
			}
		}
	}
	return needs, nil
}
