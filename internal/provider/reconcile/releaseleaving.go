package reconcile

import (
	"context"
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
)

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
func leftovers(
	ctx context.Context, client *api.Client, history helmstore.History, current []chartObject, known Records,
) (Records, error) {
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

// removeFailedInstall removes a release that never succeeded, of which Terraform's state knows nothing. Of its objects,
// it deletes only those that it made.
func (s *Session) removeFailedInstall(ctx context.Context, client *api.Client, history helmstore.History) []Failure {
	release := history.Last().Release()
	objects, err := objectsOf(ctx, client, history...)
	if err != nil {
		return s.releaseFailure(release, err)
	}
	made := slices.DeleteFunc(objects, func(o chartObject) bool {
		installed := &history[0].CreationTimestamp
		return o.live == nil || o.live.CreationTimestamp.Before(installed) || hasManager(o.live, handoverManager)
	})
	for _, revision := range history {
		if err := revision.Delete(ctx, client); err != nil {
			return s.releaseFailure(release, err)
		}
	}
	_, failures := s.deleteAll(ctx, recordsOf(release, made), false)
	return failures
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
	failures := s.RefuseUninstall(ctx, release, was)
	if failures != nil || s.isDeclaredElsewhere(release) {
		return failures
	}
	client, history, err := s.history(ctx, release)
	if err != nil || len(history) == 0 {
		return s.releaseFailure(release, err)
	}
	if err := s.dropHooksIfMoved(ctx, client, history.Last()); err != nil {
		return s.releaseFailure(release, err)
	}
	own, err := s.strikeOthers(ctx, client, history, was.Mark)
	var heirs []string
	isDestroy := s.file.Releases[release] != nil
	if err == nil && !isDestroy {
		heirs, err = s.heirs(ctx, client, release)
	}
	if err != nil {
		return s.releaseFailure(release, err)
	}
	// Helm knows only the last manifest, which may be that of a failed upgrade.
	s.PassOn(recordsOf(release, own))
	inFlux, err := isAnyInFlux(ctx, client, own)
	if err != nil || len(heirs) == 0 && !inFlux {
		return s.releaseFailure(release, err)
	}
	// An uninstall looks for the policy in the manifest, and not on the object.
	return s.releaseFailure(release, editManifests(ctx, client, history[len(history)-1:], func(o chartObject) kube.Map {
		return o.body.With("keep", "metadata", "annotations", resourcePolicy)
	}))
}

// dropHooksIfMoved keeps Helm from running the delete hooks of a release whose workloads live on outside it. Such a
// hook may delete all that those workloads manage.
func (s *Session) dropHooksIfMoved(ctx context.Context, client *api.Client, last helmstore.Revision) error {
	objects, err := objectsOf(ctx, client, last)
	livesOn := func(o chartObject) bool { return o.RollsOut() && s.isClaimed(o) }
	if err != nil || !slices.ContainsFunc(objects, livesOn) {
		return err
	}
	content, err := contentOf(ctx, client, last)
	if err != nil {
		return err
	}
	return last.Store(ctx, client, content.Without("hooks"))
}
