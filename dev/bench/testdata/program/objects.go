package main

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// typedObjects returns the same kind of apps as the benchmark's YAML holds.
func typedObjects(count int) (objects []any) {
	for app := 0; len(objects) < count; app++ {
		name := fmt.Sprint("app-", app)
		pods := map[string]string{"app": name}
		meta := func(offset int) metav1.ObjectMeta {
			return metav1.ObjectMeta{
				Name:      name,
				Namespace: fmt.Sprint("team-", app%4),
				Labels:    map[string]string{"tier": "web", "mark": mark(4*app + offset)},
			}
		}
		objects = append(objects,
			&corev1.ServiceAccount{ObjectMeta: meta(0), AutomountServiceAccountToken: new(false)},
			&corev1.ConfigMap{
				ObjectMeta: meta(1),
				Data:       map[string]string{"LOG_LEVEL": "info", "CACHE_SIZE": "100", "SELF_URL": "http://" + name},
			},
			&corev1.Service{ObjectMeta: meta(2), Spec: corev1.ServiceSpec{
				Selector: pods,
				Ports:    []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: intstr.FromString("http")}},
			}},
			&appsv1.Deployment{ObjectMeta: meta(3), Spec: appsv1.DeploymentSpec{
				Replicas: new(int32(2)),
				Selector: &metav1.LabelSelector{MatchLabels: pods},
				Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pods}, Spec: corev1.PodSpec{
					ServiceAccountName: name,
					Containers: []corev1.Container{{
						Name:  "app",
						Image: "example.com/" + name + ":1.0.0",
						Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
						EnvFrom: []corev1.EnvFromSource{
							{
								ConfigMapRef: &corev1.ConfigMapEnvSource{
									LocalObjectReference: corev1.LocalObjectReference{Name: name},
								},
							},
						},
					}},
				}},
			}},
		)
	}
	return objects[:count]
}
