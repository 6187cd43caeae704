package reconcile

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// A Job that deletes itself leaves no sign that it ran, so a ConfigMap beside it says which version did. State
// could not: it would be wrong about a cluster that was made afresh, and lost when the Job changes stack.

func markerOf(job kube.ID) api.Ref {
	return coreRef(kube.ConfigMap, job.Namespace, "fluxstack-job-"+job.Name)
}

func versionOf(job kube.Map) string {
	encoded, _ := json.Marshal(job) // it was decoded from JSON
	return wire.Digest(encoded)[:16]
}

// markerSays reads one of a marker's keys, started and completed.
func markerSays(marker *api.Object, key string) string {
	if marker == nil {
		return ""
	}
	return kube.Map(marker.Object).String("data", key)
}

func refreshRun(ctx context.Context, client *api.Client, d desired, was entry) (entry, error) {
	marker, err := readObject(ctx, client, markerOf(d.ID()))
	if err != nil || marker == nil {
		return was.absent(), err
	}
	if len(d.values) != d.Slots {
		return was, nil
	}
	spec, err := d.spec()
	was.record.Drifted = markerSays(marker, "completed") != versionOf(spec.Body)
	if was.record.Drifted {
		was = was.drifted("has not completed in this version")
	}
	return was, err
}

func (a *application) runOnce(ctx context.Context, spec wire.Spec) error {
	version := versionOf(spec.Body)
	marker, err := a.get(ctx, markerOf(a.ID()))
	if err != nil {
		return err
	}
	// A marker does not rule these out: a registry engine may have had the Job since.
	list := func() ([]api.Object, error) { return formerReleases(ctx, a.client, a.desired, a.ID().Namespace) }
	former, err := persistently(ctx, a.Timeout, list)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	ranBefore := slices.ContainsFunc(former, func(stored api.Object) bool { return isRunOf(stored, spec.Body) })
	if !ranBefore && markerSays(marker, "completed") != version {
		if err := a.runVersion(ctx, spec, version, markerSays(marker, "started")); err != nil {
			return err
		}
	}
	if err := a.mark(ctx, map[string]any{"started": version, "completed": version}); err != nil {
		return err
	}
	ran := a.record
	a.record = a.baseRecord()
	a.record.UID, a.record.Owners = ran.UID, ran.Owners
	return forgetReleases(ctx, a.client, former)
}

// isRunOf reports whether a stored Helm release ran this version of a Job. Its name cannot tell, since a Terraform
// variable may be part of the version.
func isRunOf(stored api.Object, job kube.Map) bool {
	if stored.GetLabels()["status"] != "deployed" {
		return false
	}
	content, err := helmstore.Decode(&stored)
	if err != nil {
		return false
	}
	released, err := content.Objects()
	isSame := func(ran kube.Map) bool { return versionOf(ran.Map("spec")) == versionOf(job.Map("spec")) }
	return err == nil && slices.ContainsFunc(released, isSame)
}

func (a *application) runVersion(ctx context.Context, spec wire.Spec, version, started string) error {
	if started != version {
		// An earlier version may still be there, and the server would take some changes without running it again.
		earlier, err := a.get(ctx, refOf(a.Object))
		if err == nil && earlier != nil && (started != "" || hasFormerRelease(a.desired, earlier)) {
			err = remove(ctx, a.client, refOf(a.Object), earlier.GetUID(), a.Timeout)
		}
		if err != nil {
			return err
		}
	}
	if err := a.mark(ctx, map[string]any{"started": version}); err != nil {
		return err
	}
	return a.applyAndAwait(ctx, spec)
}

func (a *application) mark(ctx context.Context, data map[string]any) error {
	ref := markerOf(a.ID())
	if err := a.noteHolders(ctx, ref); err != nil {
		return err
	}
	body := kube.Map{"apiVersion": ref.APIVersion, "kind": ref.Kind, "data": data}.With(ref.Name, "metadata", "name")
	body = body.With(a.stackMark, "metadata", "annotations", stackAnnotation)
	err := a.put(ctx, ref, body)
	if err == nil {
		a.record.APIVersion, a.record.Ran = a.APIVersion, true
	}
	return err
}
