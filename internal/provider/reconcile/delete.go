package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// reasonToStay says why an object that has left its group is not ours to delete, or nothing if it is.
// live is nil if it could not be looked up.
func (s *Session) reasonToStay(key string, record Record, live *api.Metadata) string {
	id := record.ref(key).ID
	if live == nil {
		live = &api.Metadata{}
		live.Namespace, live.Name = id.Namespace, id.Name
	}
	s.mutex.Lock()
	here, otherEngines := s.claims.here, s.claims.otherEngines
	if s.destroying {
		here, otherEngines = newIDSet(), newIDSet()
	}
	s.mutex.Unlock()
	switch taker := record.Owners.takenBy(live); {
	case here.has(id.GroupKind, live):
		return "stays in the cluster, under another resource of this stack"
	case s.claims.hasElsewhere(id.GroupKind, live):
		return "stays in the cluster, under another engine or stack"
	case record.Keep:
		return "stays in the cluster, as it is kept"
	case taker != "":
		return "stays in the cluster, as " + taker + " has taken it"
	case here.needs(id, record) || otherEngines.needs(id, record) || s.claims.otherStacks.needs(id, record):
		return "stays in the cluster, as it holds objects that are still declared"
	}
	return ""
}

// target is an object to delete, or to let go.
type target struct {
	fate
	key    string
	record Record
	// finalized says that a controller must act before the object can go.
	finalized bool
	// wasOffered says that it has the marks of a release that has not taken it.
	wasOffered bool
	// err is why it could not be looked up.
	err error
}

// targets picks the records whose objects are still there, and are ours to delete or to let go.
func (s *Session) targets(ctx context.Context, client *api.Client, records Records) []target {
	keys := slices.Sorted(maps.Keys(records))
	refs := make([]api.Ref, len(keys))
	for i, key := range keys {
		refs[i] = records[key].ref(key)
	}
	survey := client.Survey(ctx, refs)
	found, releases, held := make([]target, len(keys)), &releaseShelf{client: client}, holdingsIn(ctx, client)
	each(len(keys), func(i int) {
		record := records[keys[i]]
		read := func() (*api.Metadata, error) { return survey.Metadata(ctx, refs[i]) }
		live, err := api.Retry(ctx, readPatience, api.IsPassing, read)
		isOurs := record.isLive(live)
		if isOurs && ownersOf(live).Release != "" {
			isOurs, err = s.isFreeOfHelm(ctx, releases, refs[i].ID, live)
			live = unoffered(live, record)
		}
		if err != nil && s.reasonToStay(keys[i], record, live) == "" {
			found[i] = target{key: keys[i], record: record, err: err}
		}
		if err != nil || !isOurs {
			return
		}
		record.UID = live.UID
		fate, err := s.fateOf(keys[i], record, live, held)
		if fate.stays != "" && !fate.letGo {
			return
		}
		record.Note = fate.stays
		// A volume's finalizer waits for the pods that use it, and not for a controller of the stack.
		finalized := !fate.letGo && live.Finalizers != nil && !refs[i].HoldsOthers()
		found[i] = target{fate: fate, key: keys[i], record: record, err: err, finalized: finalized}
		found[i].wasOffered = hasManager(live, handoverManager)
	})
	return slices.DeleteFunc(found, func(t target) bool { return t.key == "" })
}

// deleteAll deletes in the reverse of the order of applying, and returns the records that are left. With
// urgentOnly it deletes just what needs a controller, which Terraform may remove next.
func (s *Session) deleteAll(ctx context.Context, records Records, urgentOnly bool) (Records, []Failure) {
	if len(records) == 0 {
		return nil, nil
	}
	client, err := s.reach(ctx, writePatience)
	if err != nil {
		return records, []Failure{{Err: err}}
	}
	targets := s.targetsAfterSync(ctx, client, records)
	left := Records{}
	for _, t := range targets {
		left[t.key] = t.record
	}
	rounds := roundsOf(targets)
	if urgentOnly {
		rounds = rounds[:len(rounds)-1]
	}
	var failures []Failure
	for _, round := range rounds {
		outcomes := deletionOrder(round).run(func(i int) error { return round[i].delete(ctx, client) })
		for i, err := range outcomes {
			if err == nil {
				delete(left, round[i].key)
			} else if !errors.Is(err, errHeldBack) && ctx.Err() == nil {
				failures = append(failures, Failure{Key: round[i].key, Err: err})
			}
		}
		if ctx.Err() != nil {
			return left, []Failure{{Err: errInterrupted}}
		}
		if failures != nil {
			break
		}
	}
	return left, failures
}

func deletionOrder(targets []target) order {
	keys, edges := make([]string, len(targets)), map[string]wire.Edges{}
	for i, t := range targets {
		keys[i], edges[t.key] = t.key, t.record.Edges
	}
	return orderOf(keys, func(key string) wire.Edges { return edges[key] }, true)
}

// roundsOf puts objects with finalizers ahead, since no edge need say which workload clears them. First go those that
// wait for no object without one, then the others with what they wait for, and last all the rest.
func roundsOf(targets []target) [][]target {
	reversed := deletionOrder(targets)
	urgent := reversed.reach(func(i int) bool { return targets[i].finalized })
	// Run in this order, a failure for each plain object holds back just what waits for one.
	waitsForPlain := reversed.run(func(i int) error {
		if targets[i].finalized {
			return nil
		}
		return errHeldBack
	})
	rounds := make([][]target, 3)
	for i, t := range targets {
		switch {
		case waitsForPlain[i] == nil:
			rounds[0] = append(rounds[0], t)
		case urgent[i]:
			rounds[1] = append(rounds[1], t)
		default:
			rounds[2] = append(rounds[2], t)
		}
	}
	return rounds
}

func (t target) delete(ctx context.Context, client *api.Client) error {
	if t.err != nil {
		return t.err
	}
	if t.letGo {
		return t.release(ctx, client)
	}
	return remove(ctx, client, t.record.ref(t.key), t.record.UID, t.record.Timeout)
}

// remove deletes one object, and waits until it is gone.
func remove(ctx context.Context, client *api.Client, ref api.Ref, uid types.UID, timeout wire.Timeout) error {
	if err := persist(ctx, timeout, func() error { return client.Delete(ctx, ref, uid) }); err != nil {
		return err
	}
	_, err := api.Retry(ctx, timeout.Duration(), func(error) bool { return true }, func() (*api.Metadata, error) {
		live, err := client.Metadata(ctx, ref)
		if err != nil || live == nil || live.UID != uid {
			return live, err
		}
		holder := cmp.Or(strings.Join(live.Finalizers, ", "), "what it contains")
		return live, fmt.Errorf("is still being deleted after %s, held by %s", timeout.Duration(), holder)
	})
	return err
}
