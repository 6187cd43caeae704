package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// The server removes a field that we stop declaring only if no other manager has it too. Whoever made an
// object that we adopt does have it, so those managers' shares are put right after the first apply.

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == api.FieldManager && isApply(entry)
}

func isApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// ourEntry is empty for an object that we have never applied.
func ourEntry(object metav1.Object) metav1.ManagedFieldsEntry {
	entries := object.GetManagedFields()
	if i := slices.IndexFunc(entries, isOurs); i >= 0 {
		return entries[i]
	}
	return metav1.ManagedFieldsEntry{}
}

// lastWrite is when an apply of ours last changed the object.
func lastWrite(object metav1.Object) string {
	if written := ourEntry(object).Time; written != nil {
		return written.UTC().Format(time.RFC3339)
	}
	return ""
}

// contentVersion changes whenever a dry run could give another answer. A workload's resource version changes with its
// status too, but an edit of its spec raises its generation, and one of any field of ours takes that field from us.
func contentVersion(object metav1.Object) string {
	if object.GetGeneration() == 0 {
		return object.GetResourceVersion()
	}
	// It was decoded from JSON.
	encoded, _ := json.Marshal([]any{object.GetGeneration(), object.GetLabels(), ourEntry(object)})
	return wire.Digest(encoded)[:16]
}

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := fieldpath.NewSet()
	if entry.FieldsV1 != nil {
		// The server wrote it.
		_ = fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes()))
	}
	return fields
}

func withFields(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) metav1.ManagedFieldsEntry {
	encoded, _ := fields.ToJSON() // it writes to memory
	entry.FieldsV1 = metav1.NewFieldsV1(string(encoded))
	return entry
}

// The managers under which the registry providers write.
const (
	waiterManager   = "fluxstack-wait"
	manifestManager = "Terraform"
	secretManager   = "HashiCorp"
	helmManager     = "terraform-provider-helm"
	helmProgram     = "helm"
)

// keepPolicy stays with Helm, which looks for it on the live object while it hands that over.
var keepPolicy = fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", resourcePolicy))

// isPredecessor reports whether a manager wrote the whole object on this stack's behalf.
func (s *Session) isPredecessor(entry metav1.ManagedFieldsEntry, d desired, live *api.Object) bool {
	if strings.HasPrefix(entry.Manager, helmManager) || entry.Manager == helmProgram {
		return d.fromChart || s.isInOwnRelease(d, live)
	}
	// A repair is an update under our own name.
	isOwn := slices.Contains([]string{api.FieldManager, formerManager, waiterManager}, entry.Manager)
	return isOwn || entry.Manager == secretManager && d.secret != nil
}

// isInOwnRelease reports whether an object has the marks of a release that is this stack's, on any engine.
func (s *Session) isInOwnRelease(d desired, live metav1.Object) bool {
	return s.file.Releases[ownersOf(live).Release] != nil || s.isBundled(live) || hasFormerRelease(d, live)
}

func (s *Session) isBundled(live metav1.Object) bool {
	inBundle, _ := regexp.MatchString(s.file.Bundles, live.GetAnnotations()[helmRelease])
	return inBundle
}

func hasFormerRelease(d desired, live metav1.Object) bool {
	return d.FormerRelease != "" && strings.HasPrefix(live.GetAnnotations()[helmRelease], d.FormerRelease)
}

// soleOwnership returns the managers with our fields taken from those that merely wrote them, and with all that a
// predecessor wrote given to us. It returns nil if that is how they stand.
func (s *Session) soleOwnership(d desired, live *api.Object) (managers []metav1.ManagedFieldsEntry) {
	others := slices.DeleteFunc(live.GetManagedFields(), isOurs)
	if len(others) == 0 {
		return nil
	}
	ours := ourEntry(live)
	declared := fieldsOf(ours)
	owned, changed := declared, false
	for _, entry := range others {
		theirs := fieldsOf(entry)
		left := theirs
		switch {
		case entry.Subresource != "":
		case entry.Manager == handoverManager:
			left = fieldpath.NewSet()
			owned = owned.Union(theirs)
		case s.isPredecessor(entry, d, live):
			left = theirs.Intersection(keepPolicy)
			owned = owned.Union(theirs.Difference(keepPolicy))
		case isFlux(entry) && d.getsFluxMark():
			inherited := d.inheritedFromFlux(theirs)
			left = theirs.Difference(declared).Difference(inherited)
			owned = owned.Union(inherited)
		case entry.Operation == metav1.ManagedFieldsOperationUpdate || entry.Manager == manifestManager:
			left = theirs.Difference(declared)
		}
		changed = changed || !left.Equals(theirs)
		if !left.Empty() {
			managers = append(managers, withFields(entry, left))
		}
	}
	if !changed {
		return nil
	}
	return append(managers, withFields(ours, owned))
}

// formerReleases lists the Secrets in which Helm stores the releases that applied this object alone.
func formerReleases(ctx context.Context, client *api.Client, d desired, namespace string) ([]api.Object, error) {
	stored, err := client.List(ctx, coreRef(kube.Secret, namespace, ""), metav1.ListOptions{LabelSelector: "owner=helm"})
	return slices.DeleteFunc(stored, func(secret api.Object) bool {
		return !strings.HasPrefix(secret.GetLabels()["name"], d.FormerRelease)
	}), err
}

// forgetReleases removes releases and leaves their objects. Terraform has let them go, and they hold a Secret's values.
func forgetReleases(ctx context.Context, client *api.Client, stored []api.Object) error {
	for _, secret := range stored {
		ref := coreRef(kube.Secret, secret.GetNamespace(), secret.GetName())
		if err := client.Delete(ctx, ref, secret.GetUID()); err != nil {
			return err
		}
	}
	return nil
}

// adopt finishes an apply to an object that others had written.
func (s *Session) adopt(
	ctx context.Context, client *api.Client, d desired, body kube.Map, live *api.Object,
) (*api.Object, error) {
	managers := s.soleOwnership(d, live)
	if managers == nil {
		return live, nil
	}
	if hasFormerRelease(d, live) {
		stored, err := formerReleases(ctx, client, d, live.GetAnnotations()[helmNamespace])
		if err == nil {
			err = forgetReleases(ctx, client, stored)
		}
		if err != nil {
			return nil, err
		}
	}
	fields := kube.Map{"resourceVersion": live.GetResourceVersion(), "managedFields": managers}
	if err := client.Merge(ctx, refOf(d.Object), api.FieldManager, kube.Map{"metadata": fields}); err != nil {
		return nil, err
	}
	// This removes what only a predecessor wanted.
	return client.Apply(ctx, refOf(d.Object), body)
}
