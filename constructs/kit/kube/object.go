package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Map is decoded data that is read without regard to errors: what is missing or mistyped is empty.
type Map map[string]any

// Get returns the value at a path of keys.
func (m Map) Get(path ...string) any {
	var value any = map[string]any(m)
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// String returns the string at a path.
func (m Map) String(path ...string) string {
	s, _ := m.Get(path...).(string)
	return s
}

// Map returns the map at a path.
func (m Map) Map(path ...string) Map {
	fields, _ := m.Get(path...).(map[string]any)
	return fields
}

// Maps returns the list of maps at a path.
func (m Map) Maps(path ...string) []Map {
	items, _ := m.Get(path...).([]any)
	list := make([]Map, len(items))
	for i, item := range items {
		list[i], _ = item.(map[string]any)
	}
	return list
}

// Strings returns the list of strings at a path.
func (m Map) Strings(path ...string) []string {
	items, _ := m.Get(path...).([]any)
	list := make([]string, len(items))
	for i, item := range items {
		list[i], _ = item.(string)
	}
	return list
}

// StringMap returns the map of strings at a path.
func (m Map) StringMap(path ...string) map[string]string {
	fields := m.Map(path...)
	texts := make(map[string]string, len(fields))
	for key := range fields {
		texts[key] = fields.String(key)
	}
	return texts
}

// With returns a copy that has value at a path. Parsed files are shared, so they are never changed in place.
func (m Map) With(value any, path ...string) Map {
	changed := make(Map, len(m)+1)
	maps.Copy(changed, m)
	if len(path) > 1 {
		value = map[string]any(m.Map(path[0]).With(value, path[1:]...))
	}
	changed[path[0]] = value
	return changed
}

// Without returns the map with no value at a path, copying only when there is one.
func (m Map) Without(path ...string) Map {
	last := len(path) - 1
	parent := m.Map(path[:last]...)
	if _, present := parent[path[last]]; !present {
		return m
	}
	parent = maps.Clone(parent)
	delete(parent, path[last])
	if last == 0 {
		return parent
	}
	return m.With(map[string]any(parent), path[:last]...)
}

// Object is one manifest, and where it was written.
type Object struct {
	ID
	Body     Map
	Position problem.Position
	// Needs and Makes list the objects that this one's controller reads and creates, where a construct knows.
	Needs, Makes []ID
	// Left holds the paths of the fields that Leave took out of the body.
	Left [][]string
}

// NewObject reads a manifest's identity.
func NewObject(body Map, position problem.Position) Object {
	group, _, hasGroup := strings.Cut(body.String("apiVersion"), "/")
	if !hasGroup {
		group = ""
	}
	kind := GroupKind{Group: group, Kind: body.String("kind")}
	id := kind.Named(body.String("metadata", "namespace"), body.String("metadata", "name"))
	return Object{ID: id, Body: body, Position: position}
}

// Version is the apiVersion without its group.
func (o *Object) Version() string {
	apiVersion := o.Body.String("apiVersion")
	return apiVersion[strings.IndexByte(apiVersion, '/')+1:]
}

// Annotation returns one of the object's annotations.
func (o *Object) Annotation(key string) string { return o.Body.String("metadata", "annotations", key) }

// SetNamespace moves the object, or with "" makes it cluster-scoped.
func (o *Object) SetNamespace(namespace string) {
	if namespace == "" {
		o.Body = o.Body.Without("metadata", "namespace")
	} else if namespace != o.Namespace {
		o.Body = o.Body.With(namespace, "metadata", "namespace")
	}
	o.Namespace = namespace
}

// Problem describes a fault of the object as a whole.
func (o *Object) Problem(format string, args ...any) problem.Problem {
	return problem.Problem{Position: o.Position, Message: o.String() + ": " + fmt.Sprintf(format, args...)}
}

// Defines returns the kind that a CRD defines.
func (o *Object) Defines() GroupKind {
	return GroupKind{Group: o.Body.String("spec", "group"), Kind: o.Body.String("spec", "names", "kind")}
}

var podTemplatePaths = map[GroupKind][]string{
	Pod:                           {},
	Deployment:                    {"spec", "template"},
	StatefulSet:                   {"spec", "template"},
	DaemonSet:                     {"spec", "template"},
	Job:                           {"spec", "template"},
	{"apps", "ReplicaSet"}:        {"spec", "template"},
	{"", "ReplicationController"}: {"spec", "template"},
	{"batch", "CronJob"}:          {"spec", "jobTemplate", "spec", "template"},
}

// RunsPods reports whether the kind is a workload.
func (k GroupKind) RunsPods() bool {
	_, isWorkload := podTemplatePaths[k]
	return isWorkload
}

// RollsOut reports whether the kind is a workload that stays running and has a rollout to wait for.
func (k GroupKind) RollsOut() bool { return k == Deployment || k == StatefulSet || k == DaemonSet }

// PodTemplate returns the metadata and spec of a workload's pods.
func (o *Object) PodTemplate() Map { return o.Body.Map(podTemplatePaths[o.GroupKind]...) }

var serverOwnedMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
	"deletionGracePeriodSeconds", "managedFields", "selfLink",
}

// copiesOfOtherTools are the annotations in which they leave their own copy of a Secret, values and all.
var copiesOfOtherTools = []string{
	"kapp.k14s.io/original", "objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied",
}

// WithoutServerFields drops what is the cluster's to write, as found in the output of kubectl get.
func (m Map) WithoutServerFields() Map {
	m = m.Without("status").
		Without("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration").
		Without("metadata", "annotations", "deployment.kubernetes.io/revision")
	if m["kind"] == Secret.Kind {
		for _, key := range copiesOfOtherTools {
			m = m.Without("metadata", "annotations", key)
		}
	}
	for _, field := range serverOwnedMetadata {
		m = m.Without("metadata", field)
	}
	return m.withoutBlanks()
}

// withoutBlanks drops the fields that installs leave for a controller to fill. The object comes out the same
// without them, and with them each update would wipe what the controller wrote.
func (m Map) withoutBlanks() Map {
	switch NewObject(m, problem.Position{}).GroupKind {
	case ClusterRole:
		if m["aggregationRule"] != nil {
			return m.Without("rules")
		}
	case Definition:
		return m.withoutBlank("spec", "conversion", "webhook", "clientConfig", "caBundle")
	case APIService:
		return m.withoutBlank("spec", "caBundle")
	case MutatingWebhooks, ValidatingWebhooks:
		if webhooks, isList := m["webhooks"].([]any); isList {
			webhooks = slices.Clone(webhooks)
			for i, webhook := range webhooks {
				if fields, isMap := webhook.(map[string]any); isMap {
					webhooks[i] = map[string]any(Map(fields).withoutBlank("clientConfig", "caBundle"))
				}
			}
			return m.With(webhooks, "webhooks")
		}
	}
	return m
}

func (m Map) withoutBlank(path ...string) Map {
	if value := m.Get(path...); value == nil || value == "" {
		return m.Without(path...)
	}
	return m
}

// FluxMark, as a label or an annotation of a live object, makes Flux's kustomize-controller skip that object: when it
// applies, when it prunes, and when a Kustomization is deleted. Every Flux 2 release honours it.
const (
	FluxMark      = "kustomize.toolkit.fluxcd.io/reconcile"
	FluxMarkValue = "disabled"
)
