package synthtest

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/engine/kubectl"
	"github.com/fluxstack/fluxstack/internal/engine/kubernetes"
)

func section(tree map[string]any, path ...string) kube.Map { return kube.Map(tree).Map(path...) }

func with(tree map[string]any, value any, path ...string) map[string]any {
	return kube.Map(tree).With(value, path...)
}

// Resource is a block of the stack.
type Resource struct {
	Address string
	// DependsOn lists the addresses that it waits for directly.
	DependsOn []string
	// Arguments is its body, as Terraform JSON.
	Arguments map[string]any

	stack *Stack
}

// Decode fills a struct from the resource's arguments, by its json tags.
func (r Resource) Decode(target any) {
	r.stack.t.Helper()
	r.stack.check(convert(r.Arguments, target))
}

func convert(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

// Resources returns the managed resources of a type, in order of address.
func (s *Stack) Resources(resourceType string) []Resource {
	blocks := section(s.tree, "resource", resourceType)
	var resources []Resource
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		resources = append(resources, Resource{resourceType + "." + name, blocks.Strings(name, "depends_on"), blocks.Map(name), s})
	}
	return resources
}

// Resource returns the resource at an address or, given just a type, the only one of that type.
func (s *Stack) Resource(address string) Resource {
	s.t.Helper()
	resourceType, name, _ := strings.Cut(address, ".")
	candidates := s.Resources(resourceType)
	var addresses []string
	for _, r := range candidates {
		if r.Address == address || name == "" && len(candidates) == 1 {
			return r
		}
		addresses = append(addresses, r.Address)
	}
	s.t.Fatalf("stack %s has no single resource %s; of that type it has %v", s.Name, address, addresses)
	return Resource{}
}

// Object is a Kubernetes object of the stack. Values that Terraform fills in read ${expression}, and a
// Secret's values are left out.
type Object struct {
	*unstructured.Unstructured
	// Resource applies it.
	Resource Resource
}

// Decode fills one of Kubernetes' typed objects.
func (o Object) Decode(target any) {
	o.Resource.stack.t.Helper()
	o.Resource.stack.check(convert(o.Object, target))
}

// Objects returns all the objects, whichever engine applies them.
func (s *Stack) Objects() []Object {
	var objects []Object
	add := func(r Resource, body any) {
		fields, _ := body.(map[string]any)
		objects = append(objects, Object{&unstructured.Unstructured{Object: fields}, r})
	}
	for _, r := range s.Resources("fluxstack_objects") {
		for _, described := range s.described(r.Arguments) {
			add(r, described.Get("template", "body"))
		}
	}
	for _, r := range s.Resources("kubectl_manifest") {
		if r.Arguments["field_manager"] != kubectl.WaiterManager {
			add(r, readDocument(kube.Map(r.Arguments).String("yaml_body")))
		}
	}
	for _, r := range s.Resources("kubernetes_manifest") {
		add(r, readData(withoutTemplateMark(section(r.Arguments, "manifest"))))
	}
	for _, r := range s.Resources("kubernetes_secret_v1") {
		if kube.Map(r.Arguments).String("metadata", "name") != "" {
			add(r, map[string]any{"apiVersion": "v1", "kind": kube.Secret.Kind, "metadata": readData(r.Arguments["metadata"]), "type": r.Arguments["type"]})
		}
	}
	for _, r := range s.Resources("helm_release") {
		for _, item := range s.bundled(r) {
			add(r, item)
		}
	}
	return objects
}

// withoutTemplateMark drops the annotation that engine kubernetes declares and never sends.
func withoutTemplateMark(manifest kube.Map) map[string]any {
	for name := range manifest.Map("metadata", "annotations") {
		if strings.HasPrefix(name, kubernetes.TemplateMark) {
			manifest = manifest.Without("metadata", "annotations", name)
		}
	}
	if len(manifest.Map("metadata", "annotations")) == 0 {
		return manifest.Without("metadata", "annotations")
	}
	return manifest
}

// isObjectList reports whether a file is one that a generated chart prints.
func isObjectList(name string) bool {
	matched, _ := path.Match(tf.FilesDir+"/charts/*/charts/objects/*.json", name)
	return matched
}

func (s *Stack) bundled(release Resource) (items []any) {
	var lists []any
	chart := path.Clean(kube.Map(release.Arguments).String("chart"))
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		if strings.HasPrefix(name, chart+"/") && isObjectList(name) {
			lists = append(lists, parse(string(s.files[name].Content)))
		}
	}
	for _, document := range kube.Map(release.Arguments).Strings("values") {
		values, _ := readDocument(document).(map[string]any)
		deferred, _ := kube.Map(values).Get("objects", "deferred").([]any)
		lists = append(lists, deferred...)
	}
	for _, list := range lists {
		fields, _ := list.(map[string]any)
		for _, item := range kube.Map(fields).Maps("items") {
			if item["kind"] == kube.Secret.Kind {
				item = item.Without("data").Without("stringData")
			}
			items = append(items, map[string]any(item))
		}
	}
	return items
}

// Object returns one object. The namespace of a cluster-scoped one is "".
func (s *Stack) Object(kind, namespace, name string) Object {
	s.t.Helper()
	wanted := kube.GroupKind{Kind: kind}.Named(namespace, name).String()
	var found []Object
	var present []string
	for _, o := range s.Objects() {
		title := kube.GroupKind{Kind: o.GetKind()}.Named(o.GetNamespace(), o.GetName()).String()
		if present = append(present, title); title == wanted {
			found = append(found, o)
		}
	}
	switch len(found) {
	case 0:
		s.t.Fatalf("stack %s has no %s%s", s.Name, wanted, problem.Suggest(wanted, present))
	case 1:
		return found[0]
	default:
		s.t.Fatalf("stack %s has %s %d times; pick one from Objects", s.Name, wanted, len(found))
	}
	return Object{}
}
