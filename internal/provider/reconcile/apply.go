package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Apply brings a group's objects to what is declared, and returns how far it got. It deletes nothing that has left
// the group: the cleanup does, once every group has succeeded.
func (s *Session) Apply(ctx context.Context, group string, prior State, inputs Inputs) (State, []Failure) {
	departed := s.leave(group, prior.Records)
	outline, failures := s.Outline(group, prior, inputs)
	if failures != nil {
		return prior, failures
	}
	client, err := s.reachPlanned(ctx, inputs.Cluster)
	if err != nil {
		return prior, []Failure{{Err: err}}
	}
	if lacking := s.supply(ctx, client, outline, inputs); len(lacking) > 0 {
		return prior, lacking
	}
	keys := keysOf(s.file.Groups[group])
	entries := make([]entry, len(keys))
	for i, key := range keys {
		entries[i] = prior.entry(key)
	}
	var due []api.Ref
	for i, key := range keys {
		if outline.changed[i] {
			s.markChanging(key)
			due = append(due, refOf(s.objects[key]))
		}
	}
	survey := client.Survey(ctx, due)
	outline.markArrivals(ctx, client, prior.Records)
	edgesOf := func(key string) wire.Edges { return s.objects[key].Edges }
	outcomes := orderOf(keys, edgesOf, false).run(func(i int) error {
		a := &application{
			Session: s, desired: outline.desired[i], client: client, survey: survey,
			stackMark: inputs.Owner, servers: s.file.Servers[group], record: entries[i].record,
		}
		err := a.run(ctx, outline.changed[i])
		if err == nil || a.sent {
			entries[i] = entry{view: *outline.Views[keys[i]], record: a.record}
		}
		return err
	})
	for i, err := range outcomes {
		d := outline.desired[i]
		if err != nil && !entries[i].record.exists() {
			entries[i].record = Record{APIVersion: d.APIVersion, Digest: d.digest()}
		}
		switch {
		case err == nil, errors.Is(err, errHeldBack):
			continue
		case ctx.Err() != nil:
			err = errInterrupted
		default:
			failures = append(failures, d.failure(err))
			err = failures[len(failures)-1].Err
		}
		if entries[i].record.exists() {
			entries[i].record.Unfinished = firstLine(err)
		}
	}
	if failures == nil && slices.ContainsFunc(outcomes, func(err error) bool { return err != nil }) {
		failures = []Failure{{Err: errInterrupted}}
	}
	state := stateOf(keys, entries)
	for key, record := range departed {
		if s.objects[key] == nil {
			state.Records[key] = record
		}
	}
	return state, failures
}

var errInterrupted = errors.New("the apply was interrupted")
