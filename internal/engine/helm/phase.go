package helm

import (
	"cmp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// A bundle is a few releases, one for each phase. An object's phase follows from its kind alone, and its
// part of a phase from its identity alone, so that editing a set moves nothing between releases.

// secretMakers are the API groups whose resources make the Secrets that workloads need. In one release with the
// resources that need those workloads, neither could come first. Users' releases depend on this list.
var secretMakers = []string{"cert-manager.io", "external-secrets.io", "bitnami.com", "secrets.hashicorp.com"}

// phaseOf keeps Services, volume claims and bare Pods out of the release that is waited for: a load balancer or a
// volume may come only once the workloads run, and a Pod that has finished is never ready.
func phaseOf(kind kube.GroupKind) string {
	switch {
	case kind == kube.Namespace, kind == kube.Definition:
		return apply.BasePhase
	case slices.Contains(secretMakers, kind.Group):
		return apply.CredentialsPhase
	case !kind.Builtin():
		return apply.CustomPhase
	case kind.RunsPods() && kind != kube.Pod,
		kind == kube.MutatingWebhooks, kind == kube.ValidatingWebhooks, kind == kube.APIService:
		return apply.WorkloadsPhase
	}
	return apply.ConfigPhase
}

// lateKinds go last in their release, after what they refer to or might block.
var lateKinds = []kube.GroupKind{
	kube.ClusterRole, kube.Secret, kube.VolumeClaim, kube.ClusterRoleBinding, kube.RoleBinding, kube.Ingress, kube.Pod,
	kube.AdmissionBinding, kube.APIService, kube.MutatingWebhooks, kube.ValidatingWebhooks,
}

// rank puts aggregated roles first, so that Helm deletes each before its parts.
func rank(it registry.Item) int {
	if it.GroupKind == kube.ClusterRole && it.Body["aggregationRule"] != nil {
		return -2 - it.Tier
	}
	return slices.Index(lateKinds, it.GroupKind)
}

func applyOrder(a, b registry.Item) int {
	return cmp.Or(
		cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
	)
}
