package reconcile

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// A restart is owed by what the cluster holds, so an apply that is cut off, or a lost state, cannot forget one.
// The write that changes a ConfigMap's or Secret's data also gives it a random revision, which tells nothing of the
// data, and names the workloads that are to restart for it. The write that restarts a workload also lists the revisions
// that it starts with.
const (
	revisionAnnotation    = "fluxstack/data-revision"
	startedWithAnnotation = "fluxstack/started-with"
	// restartedAnnotation is on the pod template, and on the workload, whose metadata is cheaper to read.
	restartedAnnotation = "fluxstack/restarted-at"
)

// changesData reports whether applying a body would change what a pod reads from a ConfigMap or Secret.
func (s *Session) changesData(d desired, body kube.Map, live *api.Object) bool {
	if live == nil {
		return true
	}
	ours := fieldsOf(ourEntry(live))
	// An adoption also removes the keys that only a predecessor wanted.
	if managers := s.soleOwnership(d, live); managers != nil {
		ours = fieldsOf(managers[len(managers)-1])
	}
	for _, field := range []string{"data", "binaryData"} {
		declared, current := body.StringMap(field), kube.Map(live.Object).StringMap(field)
		maps.DeleteFunc(current, func(key, _ string) bool {
			_, isDeclared := declared[key]
			return !isDeclared && !ours.Has(fieldpath.MakePathOrDie(field, key))
		})
		if !maps.Equal(declared, current) {
			return true
		}
	}
	return false
}

// planRevision is withRevision for a plan, in which a value may be unknown.
func (s *Session) planRevision(d desired, live *api.Object) {
	switch spec, err := d.spec(); {
	case err != nil || !d.isKnown():
		s.revised.Store(d.Key, mayChange)
	case s.changesData(d, d.yielding(spec.Body, live), live):
		s.revised.Store(d.Key, doesChange)
	}
}

// What a run knows of a revised object's data.
const mayChange, doesChange = false, true

// withRevision gives a watched ConfigMap or Secret a new revision if its data changes, and otherwise the one it has.
func (a *application) withRevision(body kube.Map, live *api.Object) kube.Map {
	if !a.Watched {
		return body
	}
	if a.changesData(a.desired, body, live) {
		a.revised.Store(a.Key, doesChange)
		return body.With(a.newRevision(), "metadata", "annotations", revisionAnnotation)
	}
	if revision := live.GetAnnotations()[revisionAnnotation]; revision != "" {
		return body.With(revision, "metadata", "annotations", revisionAnnotation)
	}
	return body
}

// newRevision names the workloads, so that one which gets restartOnChange later does not restart for this change.
func (a *application) newRevision() string {
	var readers []string
	for _, o := range a.objects {
		if slices.Contains(o.Reads, a.Key) {
			readers = append(readers, readerName(o))
		}
	}
	slices.Sort(readers)
	return rand.Text()[:10] + " " + strings.Join(readers, " ")
}

func readerName(workload *wire.Object) string { return workload.ID().Kind + "/" + workload.ID().Name }

// revisions is what a workload's ConfigMaps and Secrets have come to.
type revisions struct {
	all []string
	// unseen lists the keys of the objects that have changed since the workload last started.
	unseen []string
}

// revisionsFor takes nil for a workload that is yet to be made.
func (s *Session) revisionsFor(
	ctx context.Context, from metadataSource, o *wire.Object, workload *api.Metadata,
) (found revisions, err error) {
	for _, key := range o.Reads {
		config, err := readMetadata(ctx, from, refOf(s.objects[key]))
		if err != nil {
			return found, err
		}
		if config == nil || config.Annotations[revisionAnnotation] == "" {
			continue
		}
		revision, readers, _ := strings.Cut(config.Annotations[revisionAnnotation], " ")
		found.all = append(found.all, revision)
		isConcerned := workload != nil && slices.Contains(strings.Fields(readers), readerName(o))
		if isConcerned && !strings.Contains(workload.Annotations[startedWithAnnotation], revision) {
			found.unseen = append(found.unseen, key)
		}
	}
	return found, nil
}

// withRestart restarts a workload if that is owed. It goes in the same write as any other change, to roll only once.
func (a *application) withRestart(ctx context.Context, body kube.Map) (kube.Map, error) {
	if !a.ID().RollsOut() {
		return body, nil
	}
	live, err := persistently(ctx, a.Timeout, func() (*api.Metadata, error) { return a.survey.Metadata(ctx, refOf(a.Object)) })
	if err != nil {
		return nil, err
	}
	found, err := a.revisionsFor(ctx, a.client, a.Object, live)
	seen := strings.Join(found.all, " ")
	if a.Reads == nil && live != nil {
		// Should restartOnChange come back, these are still no reason to restart.
		seen = live.Annotations[startedWithAnnotation]
	}
	if seen != "" {
		body = body.With(seen, "metadata", "annotations", startedWithAnnotation)
	}
	switch {
	case found.unseen != nil:
		body = restartedAt(body, time.Now().UTC().Format(time.RFC3339Nano))
	case live != nil:
		body = keepingRestart(body, live)
	}
	return body, err
}

// keepingRestart repeats the mark of the last restart, since to drop it would roll the workload again.
func keepingRestart(body kube.Map, live metav1.Object) kube.Map {
	if when := live.GetAnnotations()[restartedAnnotation]; when != "" {
		return restartedAt(body, when)
	}
	return body
}

func restartedAt(body kube.Map, when string) kube.Map {
	body = body.With(when, "metadata", "annotations", restartedAnnotation)
	return body.With(when, "spec", "template", "metadata", "annotations", restartedAnnotation)
}

// notingRestart keeps a workload in the plan while a restart is owed.
func (s *Session) notingRestart(
	ctx context.Context, from metadataSource, o *wire.Object, was entry, live *api.Metadata,
) (entry, error) {
	found, err := s.revisionsFor(ctx, from, o, live)
	if found.unseen != nil {
		was = was.drifted("%v", restartReason(found.unseen))
	}
	return was, err
}

// plannedRestarts lists the workloads of a group that the changes of this plan restart.
func (s *Session) plannedRestarts(outline Outline, prior Records) (restarts []Failure) {
	for _, d := range outline.desired {
		switch certain, possible := s.revisedAmong(d.Reads, doesChange), s.revisedAmong(d.Reads, mayChange); {
		case !prior[d.Key].exists():
		case certain != nil:
			restarts = append(restarts, d.failure(restartReason(certain)))
		case possible != nil:
			reason := fmt.Errorf("is restarted if the apply changes the data of %s", strings.Join(possible, " or "))
			restarts = append(restarts, d.failure(reason))
		}
	}
	return restarts
}

// restartReason is no failure. It holds the keys of what has changed.
type restartReason []string

func (r restartReason) Error() string {
	return "is restarted for the change to " + strings.Join(r, " and ")
}

func (s *Session) revisedAmong(keys []string, certainty bool) (revised []string) {
	for _, key := range keys {
		if known, _ := s.revised.Load(key); known == certainty {
			revised = append(revised, key)
		}
	}
	return revised
}
