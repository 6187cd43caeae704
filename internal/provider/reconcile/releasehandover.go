package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/internal/provider/api"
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
	hasPrefix := func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, prefix) }
	return slices.ContainsFunc(live.GetManagedFields(), hasPrefix)
}

func mark(
	ctx context.Context, client *api.Client, ref api.Ref, uid types.UID, manager string, marks metav1.ObjectMeta,
) error {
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
			keep := metav1.ObjectMeta{Annotations: map[string]string{resourcePolicy: "keep"}}
			errs[i] = mark(ctx, client, o.Ref, o.live.UID, manager, keep)
		case !held && hasManager(o.live, manager):
			errs[i] = mark(ctx, client, o.Ref, o.live.UID, manager, metav1.ObjectMeta{})
		}
	})
	return cmp.Or(errs...)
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
		isBeside := func(heir string) bool { return wire.ReleaseID(heir).Namespace == ref.Namespace }
		likeliest := slices.IndexFunc(heirs, isBeside)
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
