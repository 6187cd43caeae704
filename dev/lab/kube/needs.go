package kube

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const rootCA = "kube-root-ca.crt"

// need is an object in a pod's namespace without which the pod cannot start.
type need struct {
	resource schema.GroupVersionResource
	name     string
	// Either a volume mounts it, or a container's environment reads it.
	volume, container string
}

func (n need) notFound() string {
	return fmt.Sprintf("%s %q not found", strings.TrimSuffix(n.resource.Resource, "s"), n.name)
}

// podNeeds leaves out the service account, without which the API server admits no pod.
func podNeeds(pod *corev1.Pod) (needs []need) {
	for _, volume := range pod.Spec.Volumes {
		needs = append(needs, volumeNeeds(volume)...)
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		needs = append(needs, environmentNeeds(container)...)
	}
	// It reaches every new namespace within moments, and a warning about it would only be noise.
	return slices.DeleteFunc(needs, func(n need) bool { return n.resource == configMaps && n.name == rootCA })
}

func volumeNeeds(volume corev1.Volume) (needs []need) {
	add := func(resource schema.GroupVersionResource, name string, optional *bool) {
		if optional == nil || !*optional {
			needs = append(needs, need{resource: resource, name: name, volume: volume.Name})
		}
	}
	switch {
	case volume.Secret != nil:
		add(secrets, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.ConfigMap != nil:
		add(configMaps, volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.PersistentVolumeClaim != nil:
		add(claims, volume.PersistentVolumeClaim.ClaimName, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				add(secrets, source.Secret.Name, source.Secret.Optional)
			}
			if source.ConfigMap != nil {
				add(configMaps, source.ConfigMap.Name, source.ConfigMap.Optional)
			}
		}
	}
	return needs
}

func environmentNeeds(container corev1.Container) (needs []need) {
	add := func(resource schema.GroupVersionResource, name string, optional *bool) {
		if optional == nil || !*optional {
			needs = append(needs, need{resource: resource, name: name, container: container.Name})
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			add(secrets, from.SecretRef.Name, from.SecretRef.Optional)
		}
		if from.ConfigMapRef != nil {
			add(configMaps, from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
	}
	for _, env := range container.Env {
		if env.ValueFrom == nil {
			continue
		}
		if key := env.ValueFrom.SecretKeyRef; key != nil {
			add(secrets, key.Name, key.Optional)
		}
		if key := env.ValueFrom.ConfigMapKeyRef; key != nil {
			add(configMaps, key.Name, key.Optional)
		}
	}
	return needs
}
