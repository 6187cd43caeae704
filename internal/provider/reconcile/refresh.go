package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// entry is one object's share of a State. One with no view is absent from plans, and so reads as new.
type entry struct {
	view   string
	record Record
}

func (s State) entry(key string) entry { return entry{s.Views[key], s.Records[key]} }

func stateOf(keys []string, entries []entry) State {
	state := State{Views: map[string]string{}, Records: Records{}}
	for i, key := range keys {
		if entries[i].view != "" {
			state.Views[key] = entries[i].view
		}
		if entries[i].record.APIVersion != "" {
			state.Records[key] = entries[i].record
		}
	}
	return state
}

func keysOf(objects []*wire.Object) []string {
	keys := make([]string, len(objects))
	for i, o := range objects {
		keys[i] = o.Key
	}
	return keys
}

// Refresh compares a group's objects with the cluster. Each view then differs from its declaration in the fields
// that an apply would change.
func (s *Session) Refresh(ctx context.Context, group string, prior State) (State, []Failure) {
	declared, departed := s.file.Groups[group], s.leave(group, prior.Records)
	if !s.CanConnect() {
		return unchecked(prior), nil
	}
	client, err := s.reach(ctx, readPatience)
	if err != nil {
		return prior, []Failure{{Err: err}}
	}
	keys := append(keysOf(declared), slices.Sorted(maps.Keys(departed))...)
	refs := make([]api.Ref, len(keys))
	for i, key := range keys {
		if i < len(declared) {
			refs[i] = refOf(declared[i])
		} else {
			refs[i] = departed[key].ref(key)
		}
	}
	survey := client.Survey(ctx, refs)
	held := holdingsIn(ctx, client)
	entries, errs := make([]entry, len(keys)), make([]error, len(keys))
	each(len(keys), func(i int) {
		was := prior.entry(keys[i])
		was.record.Note = ""
		live, err := readMetadata(ctx, survey, refs[i])
		switch {
		case i < len(declared) && declared[i].IfMissing && apierrors.IsForbidden(err):
			entries[i], err = was, nil
		case err != nil:
		case i < len(declared):
			entries[i], err = s.refreshDeclared(ctx, client, declared[i], was, live)
			if err == nil && entries[i].record.exists() {
				entries[i], err = s.notingRestart(ctx, survey, declared[i], entries[i], live)
			}
		case was.record.isLive(live):
			entries[i], err = s.refreshDeparted(keys[i], was, live, held)
		}
		if api.IsPassing(err) && !api.IsInterruption(err) {
			// A webhook or an aggregated API is down, and this very plan may be what mends it.
			entries[i], err = was.drifted("could not be checked: %s", firstLine(err)), nil
		}
		errs[i] = err
	})
	var failures []Failure
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{Key: keys[i], Err: err})
		}
	}
	refreshed := stateOf(keys, entries)
	s.Carry(group, refreshed.Records)
	s.settleLeaving(departed, refreshed.Records)
	return refreshed, failures
}

// unchecked is for a cluster that the apply makes or changes: every object is then applied again.
func unchecked(prior State) State {
	records := Records{}
	for key, record := range prior.Records {
		record.Drifted = true
		records[key] = record
	}
	return State{Views: prior.Views, Records: records}
}

// absent keeps only which declaration was last tried.
func (e entry) absent() entry {
	return entry{record: Record{APIVersion: e.record.APIVersion, Digest: e.record.Digest}}
}

func (e entry) drifted(format string, args ...any) entry {
	e.record.Drifted = true
	if e.record.APIVersion != "" {
		e.record.Note = fmt.Sprintf(format, args...)
	}
	return e
}

func (s *Session) refreshDeclared(
	ctx context.Context, client *api.Client, o *wire.Object, was entry, live *api.Metadata,
) (entry, error) {
	d := desired{Object: o, values: was.record.Values}
	record := &was.record
	if record.exists() {
		record.Edges, record.Timeout = o.Edges, o.Timeout
	}
	switch {
	case o.RunsOnce:
		return refreshRun(ctx, client, d, was)
	case o.IfMissing && live != nil:
		return was, nil
	case live == nil || live.DeletionTimestamp != nil:
		return was.absent(), nil
	case !record.exists() && ourEntry(live).Manager != "":
		// It comes from another resource, which alone knows whether its live values are sensitive.
		return was.absent(), nil
	case record.UID != live.UID:
		*record = Record{APIVersion: o.APIVersion, Values: record.Values, SecretKeys: record.SecretKeys}
	case ownersOf(live).Stack != record.Owners.Stack:
		// Another stack declares it too, as with a Namespace, and the last write is that one's.
	case record.Written != lastWrite(live) && record.Unfinished == "":
		record.Unfinished = "was written by an apply that did not finish"
	}
	if len(d.values) != o.Slots {
		// Only the plan gets the values, and knows which are sensitive.
		return was, nil
	}
	followed, err := lastWrites(ctx, client, s.followedBy(o))
	if err != nil {
		return was, err
	}
	if record.Drifted || record.Version != contentVersion(live) || record.Digest != d.digest() {
		was, err = s.compare(ctx, client, d, was)
	}
	if was.record.exists() && was.record.Keep != o.Keep {
		was.record.Note = keepNotes[o.Keep]
	}
	if other := was.record.Owners.otherStack(live); was.record.exists() && other != "" && !was.record.Owners.holds(live) {
		was = was.drifted("is marked as shared with the stack %s, so that neither deletes it alone", other)
	}
	if err == nil && was.record.exists() && !maps.Equal(followed, was.record.Followed) {
		was = was.drifted("is reconciled again, as its credentials have changed")
	}
	return d.notingFluxMark(was, live), err
}

var keepNotes = map[bool]string{
	true:  "stays in the cluster from now on, if it is removed",
	false: "is deleted from now on, if it is removed",
}

// refreshDeparted keeps an object in the plan until it is gone, and says so there if it is not to be deleted.
func (s *Session) refreshDeparted(key string, was entry, live *api.Metadata, held holdings) (entry, error) {
	record := was.record
	record.Unfinished = ""
	fate, err := s.fateOf(key, record, live, held)
	if fate.stays != "" {
		if was.view == "" {
			return entry{}, err
		}
		return entry{view: "(" + fate.stays + ")", record: record}, err
	}
	if was.view == "" {
		was.view = "(still to be deleted)"
	}
	return entry{view: was.view, record: record}, err
}

func (s *Session) followedBy(o *wire.Object) (followed []*wire.Object) {
	for _, key := range o.Follows {
		followed = append(followed, s.objects[key])
	}
	return followed
}

func lastWrites(ctx context.Context, client *api.Client, objects []*wire.Object) (map[string]string, error) {
	writes := map[string]string{}
	for _, o := range objects {
		live, err := readMetadata(ctx, client, refOf(o))
		if err != nil {
			return nil, err
		}
		if live != nil {
			writes[o.Key] = lastWrite(live)
		}
	}
	return writes, nil
}
