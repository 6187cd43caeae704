package reconcile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// stackAnnotation says which stack last took an object. Field managers cannot, as all stacks share one.
const stackAnnotation = "fluxstack/stack"

const (
	helmRelease   = "meta.helm.sh/release-name"
	helmNamespace = "meta.helm.sh/release-namespace"
	fluxName      = "kustomize.toolkit.fluxcd.io/name"
	fluxNamespace = "kustomize.toolkit.fluxcd.io/namespace"
)

// Owners is the marks on an object of those that would delete it.
type Owners struct {
	Stack         string `json:"stack,omitempty"`
	Release       string `json:"release,omitempty"`
	Kustomization string `json:"kustomization,omitempty"`
}

func ownersOf(object metav1.Object) Owners {
	annotations, labels := object.GetAnnotations(), object.GetLabels()
	return Owners{
		Stack:         annotations[stackAnnotation],
		Release:       strings.Trim(annotations[helmNamespace]+"/"+annotations[helmRelease], "/"),
		Kustomization: strings.Trim(labels[fluxNamespace]+"/"+labels[fluxName], "/"),
	}
}

// afterApply is the marks that are no sign of a new owner: those found at adoption, and those that we declare.
func (o Owners) afterApply(sent kube.Map) Owners {
	declared := ownersOf(&api.Object{Object: sent})
	declared.Release = cmp.Or(declared.Release, o.Release)
	declared.Kustomization = cmp.Or(declared.Kustomization, o.Kustomization)
	return declared
}

// takenBy names who has taken the object since it had these marks, if anyone has.
func (o Owners) takenBy(live metav1.Object) string {
	switch now := ownersOf(live); {
	case now.Release != "" && now.Release != o.Release:
		return "the Helm release " + now.Release
	case now.Kustomization != "" && now.Kustomization != o.Kustomization:
		return "the Kustomization " + now.Kustomization
	case o.otherStack(live) != "":
		return "the stack " + o.otherStack(live)
	case now.Stack == "" && hasKubectlMark(live):
		return "a stack of engine kubectl"
	}
	return ""
}

// kubectlMark is the annotation that engine kubectl leaves. Under our field manager, its apply also removes ours.
var kubectlMark = regexp.MustCompile(`^fluxstack/[0-9a-f]{8}$`)

func hasKubectlMark(live metav1.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(live.GetAnnotations())), kubectlMark.MatchString)
}
