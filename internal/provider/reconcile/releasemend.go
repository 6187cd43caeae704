package reconcile

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/ready"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// isUnmergeable reports whether server-side apply refuses a body that Helm may well have applied, such as one with a
// variable twice in a container's env. Such an object can only be checked to exist.
func isUnmergeable(err error) bool {
	return mentions(err, "failed to create typed")
}

// differences names the fields in which an object differs from its chart. It gives no values.
func (s *Session) differences(
	ctx context.Context, client *api.Client, release *wire.Release, o chartObject,
) (string, error) {
	if o.live == nil || o.live.DeletionTimestamp != nil {
		return "was deleted", nil
	}
	live, err := readObject(ctx, client, o.Ref)
	if err != nil {
		return "", err
	}
	d := o.desired(release, live)
	live, merged, err := s.rehearse(ctx, client, &d, nil)
	if isRepairable(err) {
		live, merged, err = tryRepair(ctx, client, d, err)
	}
	switch {
	case isUnmergeable(err):
		return "", nil
	case api.IsAnswer(err) && !api.IsInterruption(err):
		// The apply gives the server's words, which may hold a value.
		return "could not be compared", nil
	case err != nil:
		return "", err
	case live == nil:
		return "was deleted", nil
	}
	if o.isInRelease() && d.getsFluxMark() && !hasFluxMark(live) {
		return lacksFluxMark, nil
	}
	paths := changedPaths("", map[string]any(d.comparable(live)), map[string]any(d.comparable(merged)))
	if len(paths) > mostPathsShown {
		paths = append(paths[:mostPathsShown], fmt.Sprintf("%d more", len(paths)-mostPathsShown))
	}
	if paths == nil {
		return "", nil
	}
	return "differs from the chart in " + strings.Join(paths, ", "), nil
}

const mostPathsShown = 8

func changedPaths(path string, was, now any) (paths []string) {
	if reflect.DeepEqual(was, now) {
		return nil
	}
	wasFields, _ := was.(map[string]any)
	nowFields, _ := now.(map[string]any)
	if wasFields != nil && nowFields != nil {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wasFields)), maps.Keys(nowFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			paths = append(paths, changedPaths(path+"."+key, wasFields[key], nowFields[key])...)
		}
		return paths
	}
	wasItems, _ := was.([]any)
	nowItems, _ := now.([]any)
	if len(wasItems) == 0 || len(wasItems) != len(nowItems) {
		return []string{strings.TrimPrefix(path, ".")}
	}
	for i := range wasItems {
		paths = append(paths, changedPaths(path+"."+strconv.Itoa(i), wasItems[i], nowItems[i])...)
	}
	return paths
}

// mendObject applies an object of a chart, and reports whether that made it or changed its spec. It takes over all
// that Helm wrote, so a field that a failed upgrade left is removed.
func (s *Session) mendObject(
	ctx context.Context, client *api.Client, release *wire.Release, o chartObject,
) (applied *api.Object, changed bool, err error) {
	live, err := persistently(ctx, release.Timeout, func() (*api.Object, error) { return client.Get(ctx, o.Ref) })
	if err != nil {
		return nil, false, err
	}
	a := &application{Session: s, desired: o.desired(release, live), client: client}
	spec, err := a.spec()
	if err != nil {
		return nil, false, err
	}
	if o.isInRelease() {
		spec.Body = a.withFluxMark(spec.Body)
	}
	applied, err = a.send(ctx, spec.Body)
	switch {
	case isUnmergeable(err) && live != nil:
		return live, false, nil
	case isUnmergeable(err):
		applied, err = client.Create(ctx, o.Ref, spec.Body)
	}
	if err != nil {
		return nil, false, err
	}
	return applied, live == nil || live.GetUID() != applied.GetUID() || live.GetGeneration() != applied.GetGeneration(), nil
}

func (o chartObject) await(ctx context.Context, client *api.Client, applied *api.Object, release *wire.Release) error {
	return ready.Await(ctx, client, o.Ref, applied, wire.Wait{Status: true}, release.Timeout.Duration())
}

func (s *Session) mendAll(
	ctx context.Context, client *api.Client, release string, objects []chartObject, state *Inspection,
) []Failure {
	declared := s.file.Releases[release]
	applied, awaited, errs := make([]*api.Object, len(objects)), make([]bool, len(objects)), make([]error, len(objects))
	each(len(objects), func(i int) {
		o := objects[i]
		wasUnready := slices.Contains(state.Unready, o.key())
		if wasUnready || s.needsLook(o, state.Matched) {
			applied[i], awaited[i], errs[i] = s.mendObject(ctx, client, declared, o.withMarks(helmMarks(release)))
			awaited[i] = (awaited[i] || wasUnready) && (o.GroupKind == kube.Definition || declared.Wait && o.RollsOut())
		}
	})
	// A workload may need any other object, so the waits come last.
	each(len(objects), func(i int) {
		if awaited[i] && errs[i] == nil {
			errs[i] = objects[i].await(ctx, client, applied[i], declared)
		}
	})
	state.Matched, state.Unready = maps.Clone(state.Matched), nil
	if state.Matched == nil {
		state.Matched = map[string]string{}
	}
	for i, o := range objects {
		if errs[i] == nil && applied[i] != nil {
			state.Matched[o.key()] = contentVersion(applied[i])
		} else if awaited[i] {
			state.Unready = append(state.Unready, o.key())
		}
	}
	return failuresOf(declared, objects, errs)
}
