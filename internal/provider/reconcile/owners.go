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
	"github.com/fluxstack/fluxstack/internal/provider/wire"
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
	return Owners{Stack: declared.Stack, Release: cmp.Or(declared.Release, o.Release), Kustomization: cmp.Or(declared.Kustomization, o.Kustomization)}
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
	case now.Stack == "" && slices.ContainsFunc(slices.Collect(maps.Keys(live.GetAnnotations())), kubectlMark.MatchString):
		return "a stack of engine kubectl"
	}
	return ""
}

// kubectlMark is the annotation that engine kubectl leaves. Under our field manager, its apply also removes ours.
var kubectlMark = regexp.MustCompile(`^fluxstack/[0-9a-f]{8}$`)

// idSet compares identities as the server does.
type idSet struct {
	ids map[kube.ID]bool
	// names holds each identity without its namespace, which counts for nothing on a cluster-scoped kind.
	names      map[kube.ID]bool
	namespaces map[string]bool
	kinds      map[kube.GroupKind]bool
}

func newIDSet() idSet {
	return idSet{map[kube.ID]bool{}, map[kube.ID]bool{}, map[string]bool{}, map[kube.GroupKind]bool{}}
}

func (s idSet) add(id kube.ID) {
	s.ids[id.Key()] = true
	s.names[id.Named("", id.Name)] = true
	s.namespaces[id.Namespace] = true
	s.kinds[id.GroupKind] = true
}

func (s idSet) has(kind kube.GroupKind, live metav1.Object) bool {
	if live.GetNamespace() == "" {
		return s.names[kind.Named("", live.GetName())]
	}
	return s.ids[kind.Named(live.GetNamespace(), live.GetName()).Key()]
}

// claims is what is declared in the cluster.
type claims struct{ here, otherEngines, otherStacks, unadoptable idSet }

func claimsOf(file *wire.File) claims {
	c := claims{newIDSet(), newIDSet(), newIDSet(), newIDSet()}
	for _, group := range file.Groups {
		for _, o := range group {
			c.here.add(o.ID())
			if o.RunsOnce {
				c.here.add(markerOf(o.ID()).ID)
			}
		}
	}
	for _, key := range file.OtherEngines {
		c.otherEngines.add(wire.ParseKey(key, ""))
	}
	for _, key := range file.OtherStacks {
		id := wire.ParseKey(key, "")
		c.otherStacks.add(id)
		if id.GroupKind == kube.Job {
			c.otherStacks.add(markerOf(id).ID)
		}
	}
	for _, key := range file.Unadoptable {
		c.unadoptable.add(wire.ParseKey(key, ""))
	}
	return c
}
