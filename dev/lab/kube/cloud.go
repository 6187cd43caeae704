package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// bindClaim stands in for a provisioner, but makes no volume.
func (c *Cluster) bindClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.DeletionTimestamp != nil || claim.Status.Phase == corev1.ClaimBound {
		return nil
	}
	claim = claim.DeepCopy()
	claim.Status.Phase = corev1.ClaimBound
	claim.Status.AccessModes = claim.Spec.AccessModes
	claim.Status.Capacity = claim.Spec.Resources.Requests
	return c.updateStatus(ctx, claims, claim)
}

func (c *Cluster) addressLoadBalancer(ctx context.Context, service *corev1.Service) error {
	if service.DeletionTimestamp != nil || len(service.Status.LoadBalancer.Ingress) > 0 {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "127.0.0.1"}}
	return c.updateStatus(ctx, services, service)
}
