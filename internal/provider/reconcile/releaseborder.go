package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Helm deletes whatever its stored manifest lists, whoever has the object by then. So before Helm acts on a release of
// ours, the objects that others have are struck from that manifest, and an object is taken from no other release.

// isClaimed reports whether a set or Secret of this project declares an object.
func (s *Session) isClaimed(o chartObject) bool {
	named := &metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name}
	return s.claims.here.has(o.GroupKind, named) || s.claims.hasElsewhere(o.GroupKind, named)
}

// ownersFor returns the marks that an object has while it is a release's.
func (o chartObject) ownersFor(release, mark string) Owners {
	return Owners{Stack: mark, Release: release, Kustomization: ownersOf(&api.Object{Object: o.body}).Kustomization}
}

// strikeOthers takes the objects that others declare or have taken out of a release's manifests, and returns the rest.
func (s *Session) strikeOthers(
	ctx context.Context, client *api.Client, history helmstore.History, mark string,
) ([]chartObject, error) {
	release := history.Last().Release()
	objects, err := objectsOf(ctx, client, history.Recent()...)
	if err != nil {
		return nil, err
	}
	struck := map[kube.ID]bool{}
	own := slices.DeleteFunc(objects, func(o chartObject) bool {
		struck[o.ID] = s.isClaimed(o) || o.live != nil && o.ownersFor(release, mark).takenBy(o.live) != ""
		return struck[o.ID]
	})
	if len(own) == len(struck) {
		return own, nil
	}
	return own, editManifests(ctx, client, history.Recent(), func(o chartObject) kube.Map {
		if struck[o.ID] {
			return nil
		}
		return o.body
	})
}

func editManifests(
	ctx context.Context, client *api.Client, revisions helmstore.History, edit func(chartObject) kube.Map,
) error {
	for _, revision := range revisions {
		content, err := contentOf(ctx, client, revision)
		if err != nil {
			return err
		}
		var errs []error
		edited, changed, err := content.Edited(func(body kube.Map) kube.Map {
			o, err := placed(ctx, client, body, revision.Release())
			errs = append(errs, err)
			return edit(o)
		})
		err = cmp.Or(append(errs, err)...)
		if err == nil && changed {
			err = revision.Store(ctx, client, edited)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// releaseShelf reads each release once, for one batch of questions.
type releaseShelf struct {
	client *api.Client
	read   sync.Map
}

type shelved struct {
	history helmstore.History
	objects []chartObject
}

// listing returns a release's history, and its manifest's entry for an object, or nil.
func (r *releaseShelf) listing(
	ctx context.Context, kind kube.GroupKind, live metav1.Object,
) (helmstore.History, *chartObject, error) {
	release := ownersOf(live).Release
	read, _ := r.read.LoadOrStore(release, sync.OnceValues(func() (found shelved, err error) {
		found.history, err = readHistory(ctx, r.client, release)
		if len(found.history) == 0 || found.history.Last().Status() == helmstore.Uninstalled {
			return found, err
		}
		current := found.history.Recent()
		if found.history.Last().Status() == helmstore.Deployed {
			current = current[len(current)-1:]
		}
		found.objects, err = objectsOf(ctx, r.client, current...)
		return found, err
	}))
	found, err := read.(func() (shelved, error))()
	for i, o := range found.objects {
		if o.ID == kind.Named(live.GetNamespace(), live.GetName()) {
			return found.history, &found.objects[i], nil
		}
	}
	return found.history, nil, err
}

// isFreeOfHelm is false for an object that a release has.
func (s *Session) isFreeOfHelm(ctx context.Context, releases *releaseShelf, id kube.ID, live *api.Metadata) (bool, error) {
	if s.isBundled(live) {
		return true, nil
	}
	_, listed, err := releases.listing(ctx, id.GroupKind, live)
	if apierrors.IsForbidden(err) {
		// The marks alone must tell.
		return true, nil
	}
	return listed == nil, err
}

// refuseReleased stops a plan in which the group takes an object from a release that would go on to delete it.
func (s *Session) refuseReleased(ctx context.Context, client *api.Client, outline Outline, adopted liveObjects) []Failure {
	releases, failures := &releaseShelf{client: client}, make([]Failure, len(outline.desired))
	each(len(failures), func(i int) {
		d := outline.desired[i]
		if adopted[d.Key] == nil {
			return
		}
		if err := s.refuseToTake(ctx, releases, d, adopted[d.Key]); err != nil {
			failures[i] = d.failure(err)
		}
	})
	return slices.DeleteFunc(failures, func(failure Failure) bool { return failure.Err == nil })
}

func (s *Session) refuseToTake(ctx context.Context, releases *releaseShelf, d desired, live *api.Metadata) error {
	owners := ownersOf(live)
	isAlreadyTaken := owners.Stack != "" || hasKubectlMark(live)
	if owners.Release == "" || isAlreadyTaken || s.isInOwnRelease(d, live) {
		return nil
	}
	history, listed, err := releases.listing(ctx, d.ID().GroupKind, live)
	if err != nil {
		return fmt.Errorf("has the marks of the Helm release %s, which cannot be read: %w", owners.Release, err)
	}
	if listed == nil || listed.isKept() || s.isNeighbours(history.Last()) || s.isLeavingUs(history.Last()) {
		return nil
	}
	return fmt.Errorf("belongs to the Helm release %s, which would delete it\n"+
		"Nothing was changed. Do one of these first:\n"+
		"  - Give the object the annotation %s: keep in the chart, and upgrade the release.\n"+
		"  - Declare the release in this stack with adopt: true, and apply. Then move the object",
		owners.Release, resourcePolicy)
}

// isLeavingUs reports whether the inventory has a release that the stack no longer declares, under the mark that it has.
func (s *Session) isLeavingUs(last helmstore.Revision) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entry, listed := s.unlisted[wire.FullKey(wire.ReleaseID(last.Release()))]
	return listed && last.Labels[ownerLabel] == markLabel(entry.Owners.Stack)
}

// refuseBundleLoss stops a plan in which a bundle of engine helm deletes an object that a chart may be about to have.
func (s *Session) refuseBundleLoss(ctx context.Context, client *api.Client) error {
	if s.file.BundleNamespace == "" {
		return nil
	}
	deployed, err := helmstore.DeployedIn(ctx, client, s.file.BundleNamespace)
	isBundle := regexp.MustCompile(s.file.Bundles).MatchString
	for _, revision := range deployed {
		_, name, _ := strings.Cut(revision.Release(), "/")
		if !isBundle(name) || markedBy(revision) != "" || s.file.Releases[revision.Release()] != nil {
			continue
		}
		objects, err := objectsOf(ctx, client, revision)
		if err != nil {
			return err
		}
		for _, o := range objects {
			if !o.isKept() && !s.isClaimed(o) {
				return fmt.Errorf("changes in the apply that deletes %s from a set of engine helm, "+
					"and its chart may have that object\n"+
					"Nothing was changed. To move the object, undo this, apply once with handOver: true on the set, "+
					"and then give the release adopt: true. To delete it, apply that by itself first", o.key())
			}
		}
	}
	return err
}
