package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Inspection is the state of the resource that comes after a release. Users' state holds it. It has no value of any
// object, nor a hash of one, as a chart may put a secret value anywhere.
type Inspection struct {
	Mark string `json:"mark"`
	// Basis names the revision, and the fields left out, that Matched is for.
	Basis string `json:"basis"`
	// Matched holds the contentVersion at which each object matched the chart.
	Matched map[string]string `json:"matched,omitempty"`
	// Unready lists the objects that were mended, and have not been seen to be ready.
	Unready []string `json:"unready,omitempty"`
	// Leftovers holds the objects that the chart has dropped, and that are still to be deleted.
	Leftovers Records `json:"leftovers,omitempty"`
	// Due has a line for each thing that an apply would mend.
	Due string `json:"due,omitempty"`
}

// rebase forgets what matched another revision, or other fields.
func (i *Inspection) rebase(last helmstore.Revision, declared *wire.Release) {
	basis := wire.Digest(fmt.Append(nil, last.UID, declared.LeaveFields))[:16]
	if basis != i.Basis {
		i.Basis, i.Matched = basis, nil
	}
}

func joinLines(lines []string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// RefreshInspection compares the objects of a release's stored manifest with the cluster.
func (s *Session) RefreshInspection(ctx context.Context, release string, was Inspection) (Inspection, []Failure) {
	declared := s.file.Releases[release]
	var failures []Failure
	was.Leftovers, failures = s.Doomed(ctx, was.Leftovers)
	s.PassOn(was.Leftovers)
	if declared == nil || !s.CanConnect() || failures != nil {
		return was, failures
	}
	client, history, err := s.history(ctx, release)
	if err != nil || !isMarked(history, was.Mark) || unsettled(history) != "" {
		// The release is about to be upgraded, or refused.
		return was, s.releaseFailure(release, err)
	}
	objects, err := objectsOf(ctx, client, history.Last())
	if err != nil {
		return was, s.releaseFailure(release, err)
	}
	was.rebase(history.Last(), declared)
	lines, errs := make([]string, len(objects)), make([]error, len(objects))
	each(len(objects), func(i int) {
		o := objects[i]
		if slices.Contains(was.Unready, o.key()) {
			lines[i] = "was not ready"
		} else if s.needsLook(o, was.Matched) {
			lines[i], errs[i] = s.differences(ctx, client, declared, o.withMarks(helmMarks(release)))
		}
	})
	was.Matched = map[string]string{}
	for i, o := range objects {
		if lines[i] != "" {
			lines[i] = o.key() + ": " + lines[i]
		} else if o.live != nil {
			was.Matched[o.key()] = contentVersion(o.live)
		}
	}
	was.Due = joinLines(lines)
	return was, failuresOf(declared, objects, errs)
}

// needsLook is false for an object that is as it was when it last matched, and for those that are never compared.
func (s *Session) needsLook(o chartObject, matched map[string]string) bool {
	switch {
	case s.isClaimed(o):
		return false
	case o.live == nil:
		return o.GroupKind != kube.Job || o.body.Get("spec", "ttlSecondsAfterFinished") == nil
	case o.GroupKind == kube.Job || o.GroupKind == kube.Pod:
		// Admission adds to them, and nothing may change them afterwards.
		return false
	}
	return o.live.DeletionTimestamp != nil || matched[o.key()] != contentVersion(o.live)
}

func failuresOf(declared *wire.Release, objects []chartObject, errs []error) (failures []Failure) {
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{Key: objects[i].key(), Position: declared.Position, Err: err})
		}
	}
	return failures
}

// PlanInspection refuses a release that is no longer the one in state, or that shares an object with the stack's sets.
// was is nil for a new resource.
func (s *Session) PlanInspection(ctx context.Context, release string, was *Inspection, upgrades bool) []Failure {
	if _, err := s.reach(ctx, 0); err != nil {
		// The resource before the release has said so, if it is a fault.
		return nil
	}
	client, history, err := s.history(ctx, release)
	switch {
	case err != nil || len(history) == 0:
	case was != nil && !isMarked(history, was.Mark) && !s.file.Releases[release].Adopt:
		const advice = "Check that this is the right cluster. To take the release over, set adopt: true."
		err = notOursError(history.Last(), advice)
	case upgrades:
		err = s.expectLeftovers(ctx, client, release)
	default:
		var objects []chartObject
		objects, err = objectsOf(ctx, client, history.Last())
		if err == nil {
			err = s.refuseShared(objects)
		}
	}
	return s.releaseFailure(release, err)
}

// refuseShared lets a Namespace pass: many installs declare the one that they go in.
func (s *Session) refuseShared(objects []chartObject) error {
	for _, o := range objects {
		if o.GroupKind != kube.Namespace && s.isClaimed(o) {
			return fmt.Errorf("its chart has %s, which is also declared outside it; an object has one owner\n"+
				"To move the object out of the release, take it out of the chart in the same change", o.key())
		}
	}
	return nil
}

// InspectRelease brings the objects of a release to what its chart says, where Helm's own merge has not.
func (s *Session) InspectRelease(
	ctx context.Context, release string, was Inspection, inputs Inputs,
) (Inspection, []Failure) {
	declared := s.file.Releases[release]
	was.Mark, was.Due = inputs.Owner, "the last apply did not finish"
	client, history, err := s.history(ctx, release)
	if err == nil {
		err = s.settle(ctx, client, history, inputs)
	}
	if err != nil {
		return was, s.releaseFailure(release, err)
	}
	objects, err := objectsOf(ctx, client, history.Last())
	if err == nil {
		err = s.refuseShared(objects)
	}
	if err == nil {
		err = hold(ctx, client, release, objects, false)
	}
	if err == nil {
		was.Leftovers, err = leftovers(ctx, client, history, objects, was.Leftovers)
	}
	if err != nil {
		return was, s.releaseFailure(release, err)
	}
	was.rebase(history.Last(), declared)
	failures := s.mendAll(ctx, client, release, objects, &was)
	if failures == nil {
		was.Leftovers, failures = s.dispose(ctx, client, release, was.Leftovers)
	}
	if failures == nil {
		was.Due = ""
	}
	return was, failures
}

// settle labels the revision that Helm has made as ours, and takes out its notes, which the helm provider copies into
// state at each refresh.
func (s *Session) settle(ctx context.Context, client *api.Client, history helmstore.History, inputs Inputs) error {
	if len(history) == 0 {
		return errors.New("is not among Helm's Secrets; engine native needs Helm's default storage, so unset HELM_DRIVER")
	}
	last := history.Last()
	labels := map[string]string{ownerLabel: markLabel(inputs.Owner)}
	content, err := contentOf(ctx, client, last)
	if err != nil {
		return err
	}
	stale := inputs.staleSecrets(content)
	if len(stale) == 0 {
		labels[checkedLabel], labels[digestLabel] = strconv.Itoa(last.Number()), s.file.Releases[last.Release()].Digest
	}
	if err := last.Label(ctx, client, labels); err != nil {
		return err
	}
	if len(stale) > 0 {
		return fmt.Errorf("was upgraded without its secret value %s; apply again", stale[0])
	}
	if content.String("info", "notes") == "" {
		return nil
	}
	return last.Store(ctx, client, content.Without("info", "notes"))
}
