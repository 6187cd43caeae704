package reconcile

import (
	"context"
	"crypto/rand"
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
// data. The write that restarts a workload also lists the revisions that it starts with.
const (
	revisionAnnotation    = "fluxstack/data-revision"
	startedWithAnnotation = "fluxstack/started-with"
	// restartedAnnotation is on the pod template, and on the workload, whose metadata is cheaper to read.
	restartedAnnotation = "fluxstack/restarted-at"
)

// changesData reports whether applying a body would change what a pod reads from a ConfigMap or Secret.
func changesData(body kube.Map, live *api.Object) bool {
	if live == nil {
		return true
	}
	ours := fieldsOf(ourEntry(live))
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

// mayChangeData is changesData for a plan, in which a value may be unknown.
func (d desired) mayChangeData(live *api.Object) bool {
	spec, err := d.spec()
	return err != nil || !d.isKnown() || changesData(d.yielding(spec.Body, live), live)
}

// withRevision gives a watched ConfigMap or Secret a new revision if its data changes, and otherwise the one it has.
func (a *application) withRevision(body kube.Map, live *api.Object) kube.Map {
	if !a.Watched {
		return body
	}
	if changesData(body, live) {
		a.markRevised(a.Key)
		return body.With(rand.Text()[:10], "metadata", "annotations", revisionAnnotation)
	}
	if revision := live.GetAnnotations()[revisionAnnotation]; revision != "" {
		return body.With(revision, "metadata", "annotations", revisionAnnotation)
	}
	return body
}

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
		found.all = append(found.all, config.Annotations[revisionAnnotation])
		if workload != nil && s.isUnseen(key, config, workload) {
			found.unseen = append(found.unseen, key)
		}
	}
	return found, nil
}

func (s *Session) isUnseen(key string, config, workload *api.Metadata) bool {
	if seen, isListed := workload.Annotations[startedWithAnnotation]; isListed {
		return !strings.Contains(seen, config.Annotations[revisionAnnotation])
	}
	// The workload has not been written since it got restartOnChange, which is no reason to restart it.
	return s.isRevised(key) || lastWrite(config) > lastWrite(workload)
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
	if a.Reads != nil {
		body = body.With(strings.Join(found.all, " "), "metadata", "annotations", startedWithAnnotation)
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
		revised := slices.DeleteFunc(slices.Clone(d.Reads), func(key string) bool { return !s.isRevised(key) })
		if len(revised) > 0 && prior[d.Key].exists() {
			restarts = append(restarts, d.failure(restartReason(revised)))
		}
	}
	return restarts
}

// restartReason is no failure. It holds the keys of what has changed.
type restartReason []string

func (r restartReason) Error() string {
	return "is restarted for the change to " + strings.Join(r, " and ")
}

func (s *Session) markRevised(key string) { s.revised.Store(key, true) }

func (s *Session) isRevised(key string) bool {
	_, found := s.revised.Load(key)
	return found
}
