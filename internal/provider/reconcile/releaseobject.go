package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	resourcePolicy = "helm.sh/resource-policy"
	managedBy      = "app.kubernetes.io/managed-by"
)

// chartObject is an object as a chart has it, and as the cluster does.
type chartObject struct {
	api.Ref
	body kube.Map
	// live is nil for an object that is absent.
	live *api.Metadata
}

func (o chartObject) key() string { return wire.Key(o.ID) }

func (o chartObject) isKept() bool {
	return strings.EqualFold(strings.TrimSpace(o.body.String("metadata", "annotations", resourcePolicy)), "keep")
}

// placed gives an object the release's namespace unless it has its own, or its kind takes none.
func placed(ctx context.Context, client *api.Client, body kube.Map, release string) (chartObject, error) {
	id := kube.NewObject(body, problem.Position{}).ID
	o := chartObject{Ref: api.Ref{ID: id, APIVersion: body.String("apiVersion")}, body: body}
	if o.Namespace == "" {
		o.Namespace = wire.ReleaseID(release).Namespace
	}
	namespace, err := patiently(ctx, func() (string, error) { return client.Namespace(ctx, o.Ref) })
	if api.IsUnknownKind(err) {
		return o, nil
	}
	o.Namespace = namespace
	return o, err
}

// lookUp places objects, and finds them in the cluster. Of several with one identity, the last counts, as in Helm.
func lookUp(ctx context.Context, client *api.Client, bodies []kube.Map, release string) ([]chartObject, error) {
	var objects []chartObject
	var refs []api.Ref
	indexes := map[kube.ID]int{}
	for _, body := range bodies {
		o, err := placed(ctx, client, body, release)
		if err != nil {
			return nil, err
		}
		if i, seen := indexes[o.ID]; seen {
			objects[i], refs[i] = o, o.Ref
			continue
		}
		indexes[o.ID] = len(objects)
		objects, refs = append(objects, o), append(refs, o.Ref)
	}
	lives, err := metadataOf(ctx, client, refs)
	for i, live := range lives {
		objects[i].live = live
	}
	return objects, err
}

func contentOf(ctx context.Context, client *api.Client, revision helmstore.Revision) (helmstore.Content, error) {
	return patiently(ctx, func() (helmstore.Content, error) { return revision.Content(ctx, client) })
}

// objectsOf returns the objects of some revisions of one release.
func objectsOf(ctx context.Context, client *api.Client, revisions ...helmstore.Revision) ([]chartObject, error) {
	var bodies []kube.Map
	release := ""
	for _, revision := range revisions {
		content, err := contentOf(ctx, client, revision)
		if err != nil {
			return nil, err
		}
		objects, err := content.Objects()
		if err != nil {
			return nil, err
		}
		bodies, release = append(bodies, objects...), revision.Release()
	}
	return lookUp(ctx, client, bodies, release)
}

// helmMarks are what Helm puts on each object of a release, and looks for on one that exists.
func helmMarks(release string) metav1.ObjectMeta {
	id := wire.ReleaseID(release)
	return metav1.ObjectMeta{
		Labels:      map[string]string{managedBy: "Helm"},
		Annotations: map[string]string{helmRelease: id.Name, helmNamespace: id.Namespace},
	}
}

func (o chartObject) withMarks(marks metav1.ObjectMeta) chartObject {
	for key, value := range marks.Labels {
		o.body = o.body.With(value, "metadata", "labels", key)
	}
	for key, value := range marks.Annotations {
		o.body = o.body.With(value, "metadata", "annotations", key)
	}
	return o
}

// desired returns what the object should be. The fields that are left to others keep their live values: were they
// left out, the server would remove them.
func (o chartObject) desired(release *wire.Release, live *api.Object) desired {
	body := kube.Map(withoutNulls(map[string]any(o.body)).(map[string]any)).WithoutServerFields()
	left := slices.Concat(release.LeaveFields[o.Kind], release.LeaveFields[o.Kind+"/"+o.Name])
	if o.GroupKind == kube.Secret {
		// The server cannot track stringData.
		for key, text := range body.StringMap("stringData") {
			body = body.With(base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
		}
		body = body.Without("stringData")
		for key, value := range body.StringMap("data") {
			isFilled := value == "" && live != nil && kube.Map(live.Object).String("data", key) != ""
			if isFilled && !ownsSecretKey(live, "data."+key) {
				// A controller has filled it, and must stay its only owner.
				body = body.Without("data", key)
			}
		}
	}
	if live != nil {
		left = append(left, (&kube.Object{ID: o.ID, Body: body}).StandInBundles()...)
		if isAutoscaled(live) {
			left = append(left, "spec.replicas")
		}
		for _, path := range left {
			body = body.Copy(path, live.Object)
		}
	}
	template, _ := json.Marshal(wire.Spec{Body: body}) // it was decoded from JSON
	return desired{fromChart: true, Object: &wire.Object{
		Key: o.key(), APIVersion: o.APIVersion, Position: release.Position, Template: template, Timeout: release.Timeout,
	}}
}

// isAutoscaled reports whether a controller, and not a person, last set a workload's replicas.
func isAutoscaled(live *api.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "scale" && !strings.HasPrefix(entry.Manager, "kubectl")
	})
}

// withoutNulls drops what a template left blank. To server-side apply, a null would take the field from its owner.
func withoutNulls(data any) any {
	switch v := data.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			if value != nil {
				fields[key] = withoutNulls(value)
			}
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withoutNulls(item)
		}
		return items
	}
	return data
}
