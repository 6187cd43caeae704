package synthtest

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Object is a Kubernetes object of the stack. Values that Terraform fills in read ${expression}, and a
// Secret's values are left out.
type Object struct {
	*unstructured.Unstructured
	// Resource applies it.
	Resource Resource
	// Cluster is the name of the cluster that it goes to.
	Cluster string
}

// Decode fills one of Kubernetes' typed objects.
func (o Object) Decode(target any) {
	o.Resource.stack.t.Helper()
	o.Resource.stack.check(convert(o.Object, target))
}

// Objects returns the objects of all the stack's constructs, whichever engine applies them. They are in order of
// cluster, kind, namespace and name.
func (s *Stack) Objects() []Object {
	var objects []Object
	for _, o := range s.sortedObjects() {
		objects = append(objects, s.object(o))
	}
	return objects
}

// Object returns one object. The namespace of a cluster-scoped one is "".
func (s *Stack) Object(kind, namespace, name string) Object {
	s.t.Helper()
	wanted := kube.GroupKind{Kind: kind}.Named(namespace, name).String()
	var found []Object
	var present []string
	for _, o := range s.sortedObjects() {
		present = append(present, o.String())
		if o.String() == wanted {
			found = append(found, s.object(o))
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

// sortedObjects gives each object the name by which it is shown, since a token's own text differs between runs.
func (s *Stack) sortedObjects() []applied {
	objects := s.plan.applied()
	for i, o := range objects {
		objects[i].ID = o.Named(s.text(o.Namespace), s.text(o.Name))
	}
	slices.SortFunc(objects, func(a, b applied) int {
		return cmp.Or(
			cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
		)
	})
	return objects
}

func (s *Stack) object(o applied) Object {
	body := s.body(o)
	if o.GroupKind == kube.Secret {
		body = body.Without("data").Without("stringData")
	}
	return Object{&unstructured.Unstructured{Object: body}, s.resourceAt(o.Address), o.Cluster}
}

// body still holds a Secret's values.
func (s *Stack) body(o applied) kube.Map {
	body := s.data(o.Body)
	if o.settings != nil && o.settings.Resource != nil {
		body = jsondata.Merge(body, s.writtenBy(o.settings.Resource, o.ID))
	}
	return withoutEmptyMetadata(body)
}

func withoutEmptyMetadata(body kube.Map) kube.Map {
	for _, field := range []string{"labels", "annotations"} {
		if len(body.Map("metadata", field)) == 0 {
			body = body.Without("metadata", field)
		}
	}
	return body
}

// writtenBy returns what is known of an object that a construct's own resource writes.
func (s *Stack) writtenBy(r *tf.Resource, id kube.ID) kube.Map {
	arguments := s.arguments(r)
	metadata := fields{"name": id.Name}
	metadata.add("namespace", id.Namespace)
	metadata.add("labels", arguments.Get("metadata", "labels"))
	metadata.add("annotations", arguments.Get("metadata", "annotations"))
	body := kube.Map{"kind": id.Kind, "metadata": map[string]any(metadata)}
	if id.Group == "" {
		body["apiVersion"] = "v1"
	}
	if id.GroupKind == kube.Secret && arguments["type"] != nil {
		body["type"] = arguments["type"]
	}
	return body
}
