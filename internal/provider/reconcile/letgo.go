package reconcile

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// An object that leaves the stack and stays in the cluster is let go: our marks come off, and its next owner gets its
// fields.

// formerManager has the fields of an object that we have let go. Flux takes over all those of a manager whose name
// starts as Kubernetes' own for unclaimed fields does, and so can later remove them.
const formerManager = "before-first-apply-fluxstack"

// fate is what becomes of an object that has left its group. The zero value deletes it.
type fate struct {
	// stays says why it stays in the cluster.
	stays string
	// letGo is for one that stays, and still has marks that must come off.
	letGo bool
	// heir is the Kustomization whose repository holds it.
	heir *kustomization
	// sharesManager says that it goes to another engine, which may write under our field manager.
	sharesManager bool
	// isShared says that another stack holds or declares it, and needs all but our own hold to stay as it is.
	isShared bool
	// hasNextOwner is false for an object that is deleted, and for one that stays only because it is kept or needed.
	hasNextOwner bool
}

// fateOf takes the very object that the record describes.
func (s *Session) fateOf(key string, record Record, live *api.Metadata, held holdings) (fate, error) {
	f := fate{stays: s.reasonToStay(key, record, live), hasNextOwner: true}
	kind := record.ref(key).GroupKind
	isHeld := record.Owners.holds(live)
	hasMarks := isHeld || hasFluxMark(live)
	// The objects of a release never had the stack's mark.
	isLetGo := record.Owners.Stack != "" && !isHeld
	switch {
	case f.stays != "" && (isLetGo || s.stillDeclares(kind, live)):
		return f, nil
	case record.Owners.otherStack(live) != "" || s.claims.otherStacks.has(kind, live):
		f.letGo, f.isShared = isHeld, true
		return f, nil
	case s.claims.otherEngines.has(kind, live):
		f.letGo, f.sharesManager = hasMarks, true
		return f, nil
	case f.stays != "" && record.Owners.takenBy(live) != "":
		f.letGo = hasMarks
		return f, nil
	}
	holders, err := held()
	for _, k := range holders[kind.Named(live.Namespace, live.Name)] {
		if !s.leavesToo(k, record) {
			f.stays, f.heir = "stays in the cluster, as the Kustomization "+k.String()+" holds it", &k
		}
	}
	f.letGo, f.hasNextOwner = f.stays != "" && hasMarks, f.heir != nil
	return f, err
}

func (s *Session) isDestroying() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.destroying
}

func (s *Session) stillDeclares(kind kube.GroupKind, live metav1.Object) bool {
	return !s.isDestroying() && s.claims.here.has(kind, live)
}

// leavesToo reports whether a Kustomization is this stack's, and about to be deleted. It can then be no heir, as to
// itself through the files that flux bootstrap left.
func (s *Session) leavesToo(k kustomization, record Record) bool {
	isOurs := record.Owners.holds(k) && record.Owners.otherStack(k) == ""
	if record.Owners.Stack == "" {
		// The objects of a release do not say which stack has it.
		isOurs = stackOf(ownersOf(k).Stack) == s.file.Stack
	}
	return isOurs && !s.claims.hasElsewhere(kustomizationKind, k) && !s.stillDeclares(kustomizationKind, k)
}

// targetsAfterSync is targets, once Flux has had the chance to claim what would be deleted.
func (s *Session) targetsAfterSync(ctx context.Context, client *api.Client, records Records) []target {
	targets := s.targets(ctx, client, records)
	mayMove := func(t target) bool { return t.err == nil && !t.letGo }
	if s.isDestroying() || !slices.ContainsFunc(targets, mayMove) {
		return targets
	}
	wasAsked := catchUp(ctx, client)
	if !wasAsked {
		return targets
	}
	return s.targets(ctx, client, records)
}

// release lets the object go, in one write.
func (t target) release(ctx context.Context, client *api.Client) error {
	if t.wasOffered {
		if err := t.withdrawOffer(ctx, client); err != nil {
			return err
		}
	}
	ref := t.record.ref(t.key)
	err := persist(ctx, t.record.Timeout, func() error {
		live, err := client.Metadata(ctx, ref)
		if err != nil || !t.record.isLive(live) {
			return err
		}
		return client.Merge(ctx, ref, formerManager, kube.Map{"metadata": t.partingMetadata(live)})
	})
	if err != nil || t.heir == nil {
		return err
	}
	// Without the right to ask, Flux takes the object at its next interval.
	err = requestSync(ctx, client, t.heir.ref())
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (t target) partingMetadata(live *api.Metadata) kube.Map {
	marks := t.record.Owners.marksToDrop(live)
	fields := kube.Map{"resourceVersion": live.ResourceVersion, "annotations": marks}
	if t.isShared {
		return fields
	}
	marks[kube.FluxMark] = nil
	if t.sharesManager {
		return fields
	}
	managers := slices.DeleteFunc(slices.Clone(live.ManagedFields), isOurs)
	if ours := ourEntry(live); ours.Manager != "" {
		ours.Manager, ours.Operation = formerManager, metav1.ManagedFieldsOperationUpdate
		managers = append(managers, ours)
	}
	fields["managedFields"] = managers
	if t.heir != nil {
		// With its labels, Flux prunes the object even if the very next commit drops it.
		fields["labels"] = kube.Map{fluxName: t.heir.GetName(), fluxNamespace: t.heir.GetNamespace()}
	}
	return fields
}

// isAnyInFlux reports whether a repository holds one of a release's objects. Helm must then leave all deleting to us.
func isAnyInFlux(ctx context.Context, client *api.Client, objects []chartObject) (bool, error) {
	holders, err := holdingsIn(ctx, client)()
	return slices.ContainsFunc(objects, func(o chartObject) bool { return holders[o.ID] != nil }), err
}
