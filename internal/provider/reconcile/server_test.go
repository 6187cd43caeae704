package reconcile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// server is an API server in memory, with Kubernetes' own field management. It has no watches and no controllers.
// It keeps objects by names such as "ConfigMap apps/web".
type server struct {
	sync.Mutex
	objects map[string]*api.Object
	// writes counts the changes to objects, and deleted names those that went, in order.
	writes  int
	deleted []string
	// guard sees each request for objects, and admit each object that is about to be stored. Both run under the lock.
	guard func(method, name string) error
	admit func(object *api.Object, isDryRun bool) error
}

var servedKinds = map[string]struct {
	apiVersion      string
	isClusterScoped bool
	immutable       string
}{
	"Namespace":                {"v1", true, ""},
	"ConfigMap":                {"v1", false, ""},
	"Secret":                   {"v1", false, "type"},
	"ServiceAccount":           {"v1", false, ""},
	"ResourceQuota":            {"v1", false, ""},
	"PersistentVolumeClaim":    {"v1", false, ""},
	"Deployment":               {"apps/v1", false, ""},
	"Job":                      {"batch/v1", false, "spec.template"},
	"StorageClass":             {"storage.k8s.io/v1", true, "provisioner"},
	"CustomResourceDefinition": {"apiextensions.k8s.io/v1", true, ""},
	"Kustomization":            {"kustomize.toolkit.fluxcd.io/v1", false, ""},
	"GitRepository":            {"source.toolkit.fluxcd.io/v1", false, ""},
	"Widget":                   {"example.com/v1", false, ""},
}

// The name of each resource is its kind.
var requestPath = regexp.MustCompile(`^/(?:api|apis/[^/]+)/v1(?:/namespaces/([^/]+))?/([A-Z]\w+)(?:/([^/]+))?$`)

func nameOf(kind, namespace, name string) string {
	return kube.GroupKind{Kind: kind}.Named(namespace, name).String()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer, err := s.answer(r)
	if err != nil {
		refusal := apierrors.NewInternalError(err)
		errors.As(err, &refusal)
		status := refusal.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		answer = status
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *server) answer(r *http.Request) (any, error) {
	parts := requestPath.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return discovery(r.URL.Path), nil
	}
	content, _ := io.ReadAll(r.Body)
	var body kube.Map
	_ = utiljson.Unmarshal(content, (*map[string]any)(&body))
	namespace, kind, query := parts[1], parts[2], r.URL.Query()
	name := nameOf(kind, namespace, cmp.Or(parts[3], body.String("metadata", "name")))
	if s.guard != nil {
		if err := s.guard(r.Method, name); err != nil {
			return nil, err
		}
	}
	live := s.objects[name]
	w := write{name: name, manager: query.Get("fieldManager"), isDryRun: query.Has("dryRun"), body: body}
	w.isApply = r.Header.Get("Content-Type") == string(types.ApplyPatchType)
	if r.Header.Get("Content-Type") == string(types.JSONPatchType) {
		_ = json.Unmarshal(content, &w.operations)
	}
	switch {
	case query.Has("watch"):
		return nil, apierrors.NewMethodNotSupported(schema.GroupResource{}, "watch")
	case r.Method == http.MethodGet && parts[3] == "":
		items, err := s.list(kind, namespace, query.Get("labelSelector"))
		return kube.Map{"apiVersion": servedKinds[kind].apiVersion, "kind": kind + "List", "items": items}, err
	case r.Method == http.MethodPost && live != nil:
		refusal := s.admitted(&api.Object{Object: body}, true)
		return nil, cmp.Or(refusal, error(apierrors.NewAlreadyExists(schema.GroupResource{}, name)))
	case r.Method == http.MethodPost || w.isApply:
		return s.write(w)
	case live == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
	case r.Method == http.MethodPatch:
		return s.write(w)
	case r.Method == http.MethodDelete:
		return live, s.delete(name, body.String("preconditions", "uid"))
	}
	return live, nil
}

func discovery(path string) (list metav1.APIResourceList) {
	for kind, served := range servedKinds {
		if path == "/api/"+served.apiVersion || path == "/apis/"+served.apiVersion {
			resource := metav1.APIResource{Name: kind, Kind: kind, Namespaced: !served.isClusterScoped}
			list.APIResources = append(list.APIResources, resource)
		}
	}
	return list
}

func (s *server) list(kind, namespace, labelSelector string) (items []*api.Object, err error) {
	selector, err := labels.Parse(labelSelector)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		o := s.objects[name]
		isInScope := o.GetKind() == kind && (namespace == "" || o.GetNamespace() == namespace)
		if isInScope && selector.Matches(labels.Set(o.GetLabels())) {
			items = append(items, o)
		}
	}
	return items, nil
}

var errChanged = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("the object has changed"))

func (s *server) delete(name, uid string) error {
	live := s.objects[name]
	if uid != "" && uid != string(live.GetUID()) {
		return errChanged
	}
	s.writes++
	if live.GetFinalizers() != nil {
		live.SetDeletionTimestamp(new(metav1.Now()))
		return nil
	}
	delete(s.objects, name)
	s.deleted = append(s.deleted, name)
	return nil
}

// write is a server-side apply, or else a merge patch that makes an object which is absent.
type write struct {
	name, manager, subresource string
	isApply, isDryRun          bool
	body                       kube.Map
	// operations is a JSON patch, which may only set fields of maps.
	operations []patchOperation
}

func (s *server) write(w write) (*api.Object, error) {
	live := &api.Object{Object: manifest(w.name, "")}
	old := s.objects[w.name]
	if old != nil {
		live = old.DeepCopy()
	}
	for _, precondition := range []string{"uid", "resourceVersion"} {
		wanted := w.body.String("metadata", precondition)
		if wanted != "" && wanted != kube.Map(live.Object).String("metadata", precondition) {
			return nil, errChanged
		}
	}
	next, err := w.onto(live)
	if err != nil {
		return nil, err
	}
	if old == nil {
		next.SetUID(types.UID(fmt.Sprintf("%p-%d", s, s.writes)))
		next.SetCreationTimestamp(metav1.Now())
	} else if path := servedKinds[old.GetKind()].immutable; path != "" && differ(old, next, path) {
		problems := field.ErrorList{field.Invalid(field.NewPath(path), "", "field is immutable")}
		return nil, apierrors.NewInvalid(old.GroupVersionKind().GroupKind(), old.GetName(), problems)
	}
	if next.Object["spec"] != nil && (old == nil || differ(old, next, "spec")) {
		next.SetGeneration(next.GetGeneration() + 1)
	}
	if err := s.admitted(next, w.isDryRun); err != nil {
		return nil, err
	}
	if !w.isDryRun && !reflect.DeepEqual(old, next) {
		s.writes++
		next.SetResourceVersion(strconv.Itoa(s.writes))
		s.objects[w.name] = next
	}
	return next, nil
}

func (s *server) admitted(object *api.Object, isDryRun bool) error {
	if s.admit == nil {
		return nil
	}
	return s.admit(object, isDryRun)
}

func differ(a, b *api.Object, path string) bool {
	first, _ := kube.Map(a.Object).Find(path)
	second, _ := kube.Map(b.Object).Find(path)
	return !reflect.DeepEqual(first, second)
}

func (w write) onto(live *api.Object) (*api.Object, error) {
	kind, scheme := live.GroupVersionKind(), anyKind{}
	fields, err := managedfields.NewDefaultCRDFieldManager(
		scheme, scheme, scheme, scheme, kind, kind.GroupVersion(), w.subresource, nil)
	if err != nil {
		return nil, err
	}
	var next runtime.Object
	if w.isApply {
		next, err = fields.Apply(live, &api.Object{Object: w.body}, w.manager, true)
	} else {
		patched := kube.Map(merged(live.DeepCopy().Object, w.body))
		for _, operation := range w.operations {
			patched = patched.With(operation.Value, strings.Split(operation.Path, "/")[1:]...)
		}
		next, err = fields.Update(live, &api.Object{Object: patched}, w.manager)
	}
	object, _ := next.(*api.Object)
	return object, err
}

func merged(target, patch map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, target)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(result, key)
		case map[string]any:
			result[key] = merged(kube.Map(target).Map(key), value)
		default:
			result[key] = value
		}
	}
	return result
}

// anyKind gives field management one schema for all kinds, in which each list is atomic.
type anyKind struct{ runtime.ObjectConvertor }

var anySchema = sync.OnceValues(func() (*typed.Parser, error) {
	return typed.NewParser(typed.YAMLObject(strings.TrimSpace(`
types:
- name: any
  scalar: untyped
  list: {elementType: {namedType: any}, elementRelationship: atomic}
  map:
    elementType: {namedType: any}
    fields:
    - {name: metadata, type: {namedType: any}}
    - {name: labels, type: {namedType: any}}
    - {name: annotations, type: {namedType: any}}
    - {name: data, type: {namedType: any}}
    - {name: spec, type: {namedType: any}}`)))
})

func (anyKind) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	parser, err := anySchema()
	if err != nil {
		return nil, err
	}
	return parser.Type("any").FromUnstructured(object.(*api.Object).Object, options...)
}

func (anyKind) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	return managedfields.NewDeducedTypeConverter().TypedToObject(value)
}

func (anyKind) ConvertToVersion(object runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return object, nil
}

func (anyKind) Default(runtime.Object) {}

func (anyKind) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	object := &api.Object{}
	object.SetGroupVersionKind(kind)
	return object, nil
}
