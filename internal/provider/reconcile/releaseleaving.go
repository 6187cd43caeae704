package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Only Helm knows what a chart will render. So while a release is about to change, whatever a set or another release
// drops is held back from deletion and offered to it. The cleanup deletes what it has not taken.

// handoverManager owns the marks of an offer. The next owner's apply removes them.
const handoverManager = "fluxstack-handover"

const holdManagerPrefix = "fluxstack-hold-"

// holdManager differs for each release: the one that takes an object must not end the hold of the one that drops it.
func holdManager(release string) string {
	return holdManagerPrefix + wire.Digest([]byte(release))[:8]
}

func hasManager(live metav1.Object, prefix string) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, prefix) })
}

func mark(ctx context.Context, client *api.Client, ref api.Ref, uid types.UID, manager string, marks metav1.ObjectMeta) error {
	marks.Name, marks.UID = ref.Name, uid
	_, err := patiently(ctx, func() (struct{}, error) { return struct{}{}, client.Mark(ctx, ref, manager, marks) })
	return err
}

// isKeptByHand reports whether Helm would leave an object for a reason other than a hold.
func isKeptByHand(live *api.Metadata) bool {
	return live.Annotations[resourcePolicy] != "" && !hasManager(live, holdManagerPrefix)
}

// hold keeps an upgrade of a release from deleting objects, or lets it again.
func hold(ctx context.Context, client *api.Client, release string, objects []chartObject, held bool) error {
	manager, errs := holdManager(release), make([]error, len(objects))
	each(len(objects), func(i int) {
		switch o := objects[i]; {
		case o.live == nil:
		case held && !isKeptByHand(o.live):
			errs[i] = mark(ctx, client, o.Ref, o.live.UID, manager, metav1.ObjectMeta{Annotations: map[string]string{resourcePolicy: "keep"}})
		case !held && hasManager(o.live, manager):
			errs[i] = mark(ctx, client, o.Ref, o.live.UID, manager, metav1.ObjectMeta{})
		}
	})
	return cmp.Or(errs...)
}

// recordsOf returns records for those of a release's objects that Helm would delete, or would keep with our mark on.
func recordsOf(release string, objects []chartObject) Records {
	records := Records{}
	for _, o := range objects {
		if o.live == nil || ownersOf(o.live).Release != release {
			continue
		}
		isKept := o.isKept() || isKeptByHand(o.live)
		if isKept && !hasFluxMark(o.live) {
			continue
		}
		record := Record{APIVersion: o.APIVersion, UID: o.live.UID, Owners: o.ownersFor(release, ""), Keep: isKept}
		if o.GroupKind == kube.Definition {
			object := kube.NewObject(o.body, problem.Position{})
			record.Defines = object.Defines().String()
		}
		records[o.key()] = record
	}
	return records
}

// leftovers adds to known the objects of recent revisions that are not current. Helm forgets those of a failed upgrade.
func leftovers(ctx context.Context, client *api.Client, history helmstore.History, current []chartObject, known Records) (Records, error) {
	recent := history.Recent()
	earlier, err := objectsOf(ctx, client, recent[:len(recent)-1]...)
	records := recordsOf(history.Last().Release(), earlier)
	maps.Copy(records, known)
	for _, o := range current {
		delete(records, o.key())
	}
	return records, err
}

// dispose deletes a release's leftovers or, if another release may want them, returns them for the cleanup.
func (s *Session) dispose(ctx context.Context, client *api.Client, release string, records Records) (Records, []Failure) {
	if len(records) == 0 {
		return nil, nil
	}
	heirs, err := s.heirs(ctx, client, release)
	if err == nil && len(heirs) == 0 {
		return s.deleteAll(ctx, records, false)
	}
	if err == nil {
		err = s.offer(ctx, client, records, heirs)
	}
	s.PassOn(records)
	return records, s.releaseFailure(release, err)
}

// expectLeftovers has the cleanup run if a release that is being upgraded will hold its objects back.
func (s *Session) expectLeftovers(ctx context.Context, client *api.Client, release string) error {
	heirs, err := s.heirs(ctx, client, release)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.holding = s.holding || len(heirs) > 0
	return err
}

// IsHolding reports whether the plan may leave objects for the cleanup that it cannot name.
func (s *Session) IsHolding() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.holding
}

// offer gives objects the marks without which Helm refuses an object that exists. With several heirs it can only guess;
// a wrong guess fails that release, and loses nothing.
func (s *Session) offer(ctx context.Context, client *api.Client, records Records, heirs []string) error {
	// When an atomic release fails, Helm deletes all that it has just taken.
	heirs = slices.DeleteFunc(slices.Clone(heirs), func(heir string) bool { return s.file.Releases[heir].Atomic })
	if len(heirs) == 0 {
		return nil
	}
	targets := slices.DeleteFunc(s.targets(ctx, client, records), func(t target) bool { return t.hasNextOwner })
	errs := make([]error, len(targets))
	each(len(targets), func(i int) {
		ref := targets[i].record.ref(targets[i].key)
		likeliest := slices.IndexFunc(heirs, func(heir string) bool { return wire.ReleaseID(heir).Namespace == ref.Namespace })
		errs[i] = targets[i].err
		if errs[i] == nil {
			errs[i] = mark(ctx, client, ref, targets[i].record.UID, handoverManager, helmMarks(heirs[max(likeliest, 0)]))
		}
	})
	return cmp.Or(errs...)
}

// unoffered returns an object's metadata as it was before an offer that no release has taken up.
func unoffered(live *api.Metadata, record Record) *api.Metadata {
	if !hasManager(live, handoverManager) {
		return live
	}
	before := live.DeepCopy()
	maps.Copy(before.Annotations, helmMarks(record.Owners.Release).Annotations)
	return before
}

// withdrawOffer gives an object that stays the marks of Helm that it had.
func (t target) withdrawOffer(ctx context.Context, client *api.Client) error {
	var marks metav1.ObjectMeta
	if t.record.Owners.Release != "" {
		marks = helmMarks(t.record.Owners.Release)
	}
	return mark(ctx, client, t.record.ref(t.key), t.record.UID, handoverManager, marks)
}

// removeFailedInstall removes a release that never succeeded, of which Terraform's state knows nothing. Of its objects,
// it deletes only those that it made.
func (s *Session) removeFailedInstall(ctx context.Context, client *api.Client, history helmstore.History) []Failure {
	release := history.Last().Release()
	objects, err := objectsOf(ctx, client, history...)
	if err != nil {
		return s.releaseFailure(release, err)
	}
	made := slices.DeleteFunc(objects, func(o chartObject) bool {
		return o.live == nil || o.live.CreationTimestamp.Before(&history[0].CreationTimestamp) || hasManager(o.live, handoverManager)
	})
	for _, revision := range history {
		if err := revision.Delete(ctx, client); err != nil {
			return s.releaseFailure(release, err)
		}
	}
	_, failures := s.deleteAll(ctx, recordsOf(release, made), false)
	return failures
}

// undeclared returns the inventory's entries for the objects that the stack no longer has.
func (s *Session) undeclared(inventory Records) Records {
	declared, entries := s.Listed(nil, ""), maps.Clone(inventory)
	maps.DeleteFunc(entries, func(key string, entry Record) bool {
		return declared[key].APIVersion != "" || entry.APIVersion == releaseVersion
	})
	return entries
}

// HasOffers reports whether objects are leaving the stack while a release is about to change.
func (s *Session) HasOffers(ctx context.Context, inventory Records) bool {
	if len(s.file.Releases) == 0 || len(s.undeclared(inventory)) == 0 {
		return false
	}
	client, err := s.Client()
	if err != nil {
		return true
	}
	heirs, err := s.heirs(ctx, client, "")
	return err != nil || len(heirs) > 0
}

// OfferLeaving offers the objects that are leaving the stack, and passes them to the cleanup.
func (s *Session) OfferLeaving(ctx context.Context, inventory Records) []Failure {
	leaving := s.undeclared(inventory)
	if len(s.file.Releases) == 0 || len(leaving) == 0 {
		return nil
	}
	s.mutex.Lock()
	s.unlisted = leaving
	s.mutex.Unlock()
	client, err := s.reach(ctx, writePatience)
	var heirs []string
	if err == nil {
		heirs, err = s.heirs(ctx, client, "")
	}
	if err == nil && len(heirs) > 0 {
		err = s.offer(ctx, client, leaving, heirs)
	}
	if err != nil {
		return []Failure{{Err: err}}
	}
	return nil
}

// doomedWithReleases adds to what Doomed picks the releases that are about to be uninstalled, and their objects.
func (s *Session) doomedWithReleases(ctx context.Context, entries Records) (Records, []Failure) {
	doomed, failures := s.Doomed(ctx, entries)
	if !s.CanConnect() || failures != nil {
		return doomed, failures
	}
	for key, entry := range entries {
		id := entry.ref(key)
		release := id.Namespace + "/" + id.Name
		if entry.APIVersion != releaseVersion || s.isDeclaredElsewhere(release) {
			continue
		}
		client, history, err := s.history(ctx, release)
		if err == nil && isMarked(history, entry.Owners.Stack) {
			var objects []chartObject
			objects, err = objectsOf(ctx, client, history.Recent()...)
			maps.Copy(doomed, recordsOf(release, objects))
			doomed[key] = entry
		}
		failures = append(failures, s.releaseFailure(release, err)...)
	}
	return doomed, failures
}

// PrepareUninstall comes before Helm uninstalls a release, and leaves it only what nobody else has or may want.
func (s *Session) PrepareUninstall(ctx context.Context, release string, was Inspection) []Failure {
	s.PassOn(was.Leftovers)
	if failures := s.RefuseUninstall(ctx, release, was); failures != nil || s.isDeclaredElsewhere(release) {
		return failures
	}
	client, history, err := s.history(ctx, release)
	if err != nil || len(history) == 0 {
		return s.releaseFailure(release, err)
	}
	own, err := s.strikeOthers(ctx, client, history, was.Mark)
	var heirs []string
	if isDestroy := s.file.Releases[release] != nil; err == nil && !isDestroy {
		heirs, err = s.heirs(ctx, client, release)
	}
	if err != nil {
		return s.releaseFailure(release, err)
	}
	// Helm knows only the last manifest, which may be that of a failed upgrade.
	s.PassOn(recordsOf(release, own))
	if inFlux, err := isAnyInFlux(ctx, client, own); err != nil || len(heirs) == 0 && !inFlux {
		return s.releaseFailure(release, err)
	}
	// An uninstall looks for the policy in the manifest, and not on the object.
	return s.releaseFailure(release, editManifests(ctx, client, history[len(history)-1:], func(o chartObject) kube.Map {
		return o.body.With("keep", "metadata", "annotations", resourcePolicy)
	}))
}
