package kube

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistration "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	admissionGroup = "admissionregistration.k8s.io"
)

// The kinds that get special treatment.
var (
	// HelmRelease is no kind of Kubernetes. It stands for a release among objects.
	HelmRelease        = GroupKind{"helm.sh", "Release"}
	Namespace          = GroupKind{"", "Namespace"}
	ConfigMap          = GroupKind{"", "ConfigMap"}
	Secret             = GroupKind{"", "Secret"}
	Service            = GroupKind{"", "Service"}
	ServiceAccount     = GroupKind{"", "ServiceAccount"}
	LimitRange         = GroupKind{"", "LimitRange"}
	Pod                = GroupKind{"", "Pod"}
	Volume             = GroupKind{"", "PersistentVolume"}
	VolumeClaim        = GroupKind{"", "PersistentVolumeClaim"}
	Deployment         = GroupKind{"apps", "Deployment"}
	StatefulSet        = GroupKind{"apps", "StatefulSet"}
	DaemonSet          = GroupKind{"apps", "DaemonSet"}
	Job                = GroupKind{"batch", "Job"}
	Autoscaler         = GroupKind{"autoscaling", "HorizontalPodAutoscaler"}
	Role               = GroupKind{rbacGroup, "Role"}
	RoleBinding        = GroupKind{rbacGroup, "RoleBinding"}
	ClusterRole        = GroupKind{rbacGroup, "ClusterRole"}
	ClusterRoleBinding = GroupKind{rbacGroup, "ClusterRoleBinding"}
	StorageClass       = GroupKind{"storage.k8s.io", "StorageClass"}
	PriorityClass      = GroupKind{"scheduling.k8s.io", "PriorityClass"}
	RuntimeClass       = GroupKind{"node.k8s.io", "RuntimeClass"}
	IngressClass       = GroupKind{"networking.k8s.io", "IngressClass"}
	Ingress            = GroupKind{"networking.k8s.io", "Ingress"}
	Definition         = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	APIService         = GroupKind{"apiregistration.k8s.io", "APIService"}
	MutatingWebhooks   = GroupKind{admissionGroup, "MutatingWebhookConfiguration"}
	ValidatingWebhooks = GroupKind{admissionGroup, "ValidatingWebhookConfiguration"}
	AdmissionPolicy    = GroupKind{admissionGroup, "ValidatingAdmissionPolicy"}
	AdmissionBinding   = GroupKind{admissionGroup, "ValidatingAdmissionPolicyBinding"}
)

// Scope says whether a kind lives in namespaces, in the words of a CRD.
type Scope string

// The scopes. The zero value is an unknown one.
const (
	Namespaced    Scope = "Namespaced"
	ClusterScoped Scope = "Cluster"
)

// The API types do not record scope. A test compares this list with a real server's discovery.
var clusterScopedKinds = strings.Fields(`
	APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle
	ComponentStatus CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress IngressClass
	MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node
	PersistentVolume PriorityClass PriorityLevelConfiguration ResourcePoolStatusRequest ResourceSlice RuntimeClass
	SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass StorageVersion
	StorageVersionMigration SubjectAccessReview TokenReview ValidatingAdmissionPolicy
	ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

type builtinKind struct {
	scope    Scope
	versions map[string]reflect.Type
}

var builtinKinds = sync.OnceValue(func() map[GroupKind]builtinKind {
	kinds := map[GroupKind]builtinKind{}
	add := func(gvk schema.GroupVersionKind, goType reflect.Type) {
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			return
		}
		key := GroupKind{gvk.Group, gvk.Kind}
		if _, seen := kinds[key]; !seen {
			scope := Namespaced
			if slices.Contains(clusterScopedKinds, gvk.Kind) {
				scope = ClusterScoped
			}
			kinds[key] = builtinKind{scope: scope, versions: map[string]reflect.Type{}}
		}
		kinds[key].versions[gvk.Version] = goType
	}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		add(gvk, goType)
	}
	definitions := apiextensions.SchemeGroupVersion.WithKind(Definition.Kind)
	add(definitions, reflect.TypeFor[apiextensions.CustomResourceDefinition]())
	add(apiregistration.SchemeGroupVersion.WithKind(APIService.Kind), reflect.TypeFor[apiregistration.APIService]())
	return kinds
})

// BuiltinScope returns the scope of a kind that ships with Kubernetes, and "" for any other.
func (k GroupKind) BuiltinScope() Scope { return builtinKinds()[k].scope }

// Builtin reports whether the kind ships with Kubernetes.
func (k GroupKind) Builtin() bool { return k.BuiltinScope() != "" }

// HoldsOthers reports whether deleting an object of this kind takes more with it than a plan shows.
func (k GroupKind) HoldsOthers() bool {
	return k == Namespace || k == Definition || k == Volume || k == VolumeClaim
}

// FluxKind reports whether the kind is one of Flux's, which are all namespaced.
func (k GroupKind) FluxKind() bool { return strings.HasSuffix(k.Group, ".fluxcd.io") }

var singleVersionKinds = []GroupKind{
	Deployment, StatefulSet, DaemonSet, {"apps", "ReplicaSet"}, Job, {"batch", "CronJob"}, Definition, APIService,
	Role, RoleBinding, ClusterRole, ClusterRoleBinding, MutatingWebhooks, ValidatingWebhooks,
	StorageClass, {"storage.k8s.io", "CSIDriver"}, PriorityClass, RuntimeClass, Ingress, IngressClass,
	{"networking.k8s.io", "NetworkPolicy"}, {"policy", "PodDisruptionBudget"}, {"coordination.k8s.io", "Lease"},
}

// SingleVersion reports whether every cluster since Kubernetes 1.25 serves the kind in one version only.
func (k GroupKind) SingleVersion() bool {
	return k.Group == "" || slices.Contains(singleVersionKinds, k)
}
