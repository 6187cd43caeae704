package reconcile

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/view"
)

// compare asks the server what an apply would change.
func (s *Session) compare(ctx context.Context, client *api.Client, d desired, was entry) (entry, error) {
	live, merged, err := s.rehearse(ctx, client, &d, was.record.SecretKeys)
	switch fields := immutableFields(err); {
	case fields != "" && d.mayReplace(live):
		return was.drifted("%v", replacedError(fields)), nil
	case isRepairable(err):
		return d.withRepair(ctx, client, was, err), nil
	case err != nil && api.IsAnswer(err) && !api.IsPassing(err):
		// The plan reports it, with the object's position and this run's values.
		was.record.Drifted = true
		return was, nil
	case err != nil:
		return was, err
	case live == nil:
		return was.absent(), nil
	}
	shown, err := d.shown()
	if err != nil {
		return was, err
	}
	now, then := d.comparable(live), d.comparable(merged)
	was.record.Drifted = !reflect.DeepEqual(now, then)
	before := d.before(shown, now, then)
	if was.record.exists() {
		before["apiVersion"] = was.record.APIVersion
	}
	if d.ID().GroupKind == kube.Definition {
		inFull := view.ShownSchemas(was.view)
		if was.record.Drifted {
			inFull = view.ChangedSchemas(now, then)
		}
		before = view.Abridged(before, inFull)
	}
	was.view = view.Text(before)
	planned, _, err := d.view(was.view)
	if was.view == planned && d.secret == nil {
		was.record.Note = d.unseenChange(was.record)
	}
	if !was.record.Drifted {
		was.record.Version = contentVersion(live)
	}
	return was, err
}

// withRepair shows what a repair would undo. The plan reports a rejection that none mends.
func (d desired) withRepair(ctx context.Context, client *api.Client, was entry, rejection error) entry {
	was.record.Drifted = true
	var shown kube.Map
	live, repaired, err := tryRepair(ctx, client, d, rejection)
	if err == nil && json.Unmarshal([]byte(was.view), &shown) == nil {
		was.view = view.Text(d.before(shown, d.comparable(live), d.comparable(repaired)))
	}
	return was
}

// unseenChange says why an object is in the plan although its view is as declared.
func (d desired) unseenChange(record Record) string {
	switch {
	case !record.exists():
		return "is adopted as it stands"
	case record.Drifted:
		return "gets fields that the server adds"
	case record.Digest != d.digest():
		return "is checked again, with no change to its fields"
	}
	return ""
}

// rehearse returns the live object and the result of a dry run. A Secret's live values stand in for the declared
// ones, which a refresh is not given.
func (s *Session) rehearse(
	ctx context.Context, client *api.Client, d *desired, secretKeys []string,
) (live, merged *api.Object, err error) {
	// Trying again spares a plan the changes that a controller makes between the two requests.
	for range 3 {
		live, err = readObject(ctx, client, refOf(d.Object))
		if err != nil || live == nil {
			return nil, nil, err
		}
		if d.HoldsValues {
			d.secret = &Secret{Data: kube.Map(live.Object).StringMap("data")}
			maps.DeleteFunc(d.secret.Data, func(key, _ string) bool { return !slices.Contains(secretKeys, key) })
		}
		merged, err = s.try(ctx, client, *d, live)
		if err != nil || merged.GetResourceVersion() == live.GetResourceVersion() {
			break
		}
	}
	return live, merged, err
}

// comparable drops what differs with no change to the declaration.
func (d desired) comparable(object *api.Object) kube.Map {
	body := view.Comparable(object.Object)
	for _, name := range []string{stackAnnotation, d.Prompt, revisionAnnotation, startedWithAnnotation} {
		body = body.Without("metadata", "annotations", name)
	}
	body = d.withoutFluxMark(body)
	if len(body.Map("metadata", "annotations")) == 0 {
		return body.Without("metadata", "annotations")
	}
	return body
}

func (d desired) before(shown, live, merged kube.Map) kube.Map {
	if d.ID().GroupKind == kube.Secret {
		// Even a Secret that is declared empty may hold values by now.
		live, merged = live.Without("data"), merged.Without("data")
	}
	return view.Before(shown, live, merged, d.sensitiveTexts())
}
