package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// Outline is a group's planned attributes. Terraform plans again as it applies and requires the same result, so
// this follows from the state and the configuration alone, and never from the cluster.
type Outline struct {
	// Views holds nil for a view that is not known yet.
	Views map[string]*string
	// Hidden says, by name, whether each value that no view shows changes. It is nil while the names are unknown.
	Hidden map[string]bool
	// Changes says whether an apply has anything to do.
	Changes bool
	// Warnings lists the objects that are restarted, deleted and made again, or taken from Flux, where no attribute says so.
	Warnings []Failure
	// Lacking lists the supplied values that cannot be had. They fail the plan, unless it is that of a destroy.
	Lacking []Failure

	desired []desired
	changed []bool
}

// isDue reports whether an object is to be applied, a change to a Secret's values aside.
func (d desired) isDue(was entry) bool {
	record := was.record
	isNew := was.view == "" || !record.exists() && !d.IfMissing
	isEdited := record.Digest != d.digest() || record.Keep != d.Keep || !slices.Equal(record.SecretKeys, d.secretKeys())
	return isNew || isEdited || !d.isKnown() || record.Drifted || record.Unfinished != ""
}

// Outline plans a group without the cluster.
func (s *Session) Outline(group string, prior State, inputs Inputs) (Outline, []Failure) {
	declared := s.file.Groups[group]
	outline := Outline{Views: map[string]*string{}, Hidden: map[string]bool{}, changed: make([]bool, len(declared))}
	views, errs := make([]*string, len(declared)), make([]error, len(declared))
	for _, o := range declared {
		outline.desired = append(outline.desired, inputs.desired(o))
	}
	each(len(declared), func(i int) {
		d, was := outline.desired[i], prior.entry(declared[i].Key)
		outline.changed[i] = d.isDue(was)
		text, known := was.view, true
		if outline.changed[i] || d.Slots > 0 || d.secret != nil {
			text, known, errs[i] = d.view(was.view)
		}
		if known {
			views[i] = &text
		}
	})
	var failures []Failure
	namesKnown := true
	for i, d := range outline.desired {
		if errs[i] != nil {
			failures = append(failures, d.failure(errs[i]))
		}
		outline.Views[d.Key] = views[i]
		outline.Changes = outline.Changes || outline.changed[i]
		namesKnown = namesKnown && !d.hasUnknownSlot() && (d.secret == nil || d.secret.Data != nil)
		for _, name := range hiddenNames(d.Key, d.secretKeys(), d.values) {
			outline.Hidden[name] = false
		}
	}
	if !namesKnown {
		outline.Hidden = nil
	}
	outline.Changes = outline.Changes || len(prior.Views) != len(outline.Views)
	return outline, failures
}

// Plan adds to the outline what only the cluster can tell: which hidden values change, and what would be rejected.
func (s *Session) Plan(ctx context.Context, group string, prior State, inputs Inputs) (Outline, []Failure) {
	s.leave(group, prior.Records)
	outline, failures := s.Outline(group, prior, inputs)
	if failures != nil {
		return outline, failures
	}
	client, err := s.reach(ctx, 0)
	if err != nil && len(prior.Records) > 0 && s.CanConnect() {
		client, err = s.reach(ctx, readPatience)
	}
	if err != nil {
		// With nothing applied yet, the cluster may be one that this apply makes.
		isExcused := !s.CanConnect() || inputs.Unsettled || len(prior.Records) == 0 && !api.IsAnswer(err)
		if isExcused {
			outline.Changes = true
			outline.Lacking = s.supply(ctx, nil, outline, inputs)
			return outline, nil
		}
		return outline, []Failure{{Err: err}}
	}
	outline.Lacking = s.supply(ctx, client, outline, inputs)
	lives, errs := make([]*api.Object, len(outline.desired)), make([]error, len(outline.desired))
	each(len(outline.desired), func(i int) {
		if d := outline.desired[i]; d.secret != nil || d.needsLive() && outline.changed[i] {
			lives[i], errs[i] = readObject(ctx, client, refOf(d.Object))
		}
	})
	for i, d := range outline.desired {
		outline.markHidden(i, lives[i], prior.Records[d.Key])
		if outline.changed[i] {
			s.markChanging(d.Key)
		}
		if outline.changed[i] && d.Watched {
			s.planRevision(d, lives[i])
		}
	}
	outline.Warnings = s.plannedRestarts(outline, prior.Records)
	outline.Changes = outline.Changes || outline.Warnings != nil
	check := s.newCheck(client, outline, inputs.Unsettled)
	each(len(outline.desired), func(i int) {
		if d := outline.desired[i]; outline.changed[i] && errs[i] == nil && d.isKnown() && !d.IfMissing {
			errs[i] = check.object(ctx, d, lives[i], prior.Records[d.Key])
		}
	})
	for i, d := range outline.desired {
		outline.Changes = outline.Changes || outline.changed[i] || slices.ContainsFunc(d.Follows, s.isChanging)
		if errors.As(errs[i], new(replacedError)) {
			// A refresh has neither this run's variables nor a Secret's values, so it may not have said so.
			if prior.Records[d.Key].Note != errs[i].Error() {
				outline.Warnings = append(outline.Warnings, d.failure(errs[i]))
			}
		} else if errs[i] != nil && !check.mayPass(d, errs[i], prior.Records[d.Key]) {
			failures = append(failures, d.failure(errs[i]))
		}
	}
	adopted, _ := existing(ctx, client, outline.added(prior.Records)) // the dry run reports an object that cannot be read
	outline.Warnings = append(outline.Warnings, outline.arrivalWarnings(ctx, client, adopted)...)
	failures = append(failures, s.refuseBootstrapped(ctx, client, outline, prior)...)
	failures = append(failures, s.refuseReleased(ctx, client, outline, adopted)...)
	return outline, append(failures, s.RefuseHandover(ctx, prior.Records)...)
}

// added returns a bare record for each object that the group is to own, and has not applied yet.
func (o Outline) added(prior Records) Records {
	added := Records{}
	for _, d := range o.desired {
		if !prior[d.Key].exists() && !d.IfMissing {
			added[d.Key] = Record{APIVersion: d.APIVersion}
		}
	}
	return added
}

func (o *Outline) markHidden(index int, live *api.Object, record Record) {
	d := o.desired[index]
	var names []string
	if d.secret != nil {
		for _, key := range d.changedSecretKeys(live) {
			names = append(names, secretValueName(d.Key, key))
			o.changed[index] = true
		}
	}
	if !slices.Equal(sensitiveOnly(d.values), sensitiveOnly(record.Values)) {
		names = append(names, d.Key)
	}
	for _, name := range names {
		if _, listed := o.Hidden[name]; listed && record.exists() {
			o.Hidden[name] = true
		}
	}
}

func sensitiveOnly(values []Value) []Value {
	return slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return !v.Sensitive })
}

// RefuseHandover stops a plan in which an object goes to a resource that would fail on finding it there.
func (s *Session) RefuseHandover(ctx context.Context, records Records) (failures []Failure) {
	for _, key := range slices.Sorted(maps.Keys(records)) {
		ref := records[key].ref(key)
		if !s.claims.unadoptable.ids[ref.Key()] {
			continue
		}
		client, err := s.Client()
		if err != nil {
			continue
		}
		if live, _ := client.Metadata(ctx, ref); live != nil {
			failures = append(failures, Failure{Key: key, Err: handoverError(ref)})
		}
	}
	return failures
}
