package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/ready"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// application is the work on one object.
type application struct {
	*Session
	desired
	client    *api.Client
	survey    *api.Survey
	stackMark string
	servers   []string
	record    Record
	// sent says that the cluster has taken the declaration.
	sent bool
}

func (a *application) run(ctx context.Context, due bool) error {
	a.record.Note = ""
	if a.IfMissing {
		return a.ensure(ctx)
	}
	followed, err := lastWrites(ctx, a.client, a.followedBy(a.Object))
	if err != nil {
		return err
	}
	due = due || slices.ContainsFunc(a.Follows, a.isChanging) || !maps.Equal(followed, a.record.Followed)
	due = due || a.revisedAmong(a.Reads, doesChange) != nil
	var live *api.Object
	if a.secret != nil || due && a.needsLive() {
		live, err = a.get(ctx, refOf(a.Object))
		if err != nil {
			return err
		}
	}
	if !due && (a.secret == nil || len(a.changedSecretKeys(live)) == 0) {
		return nil
	}
	spec, err := a.spec()
	if err != nil {
		return err
	}
	spec.Body, err = a.withRestart(ctx, a.withRevision(a.yielding(spec.Body, live), live))
	if err != nil {
		return err
	}
	if a.RunsOnce {
		return a.runOnce(ctx, spec)
	}
	if err := a.applyAndAwait(ctx, spec); err != nil {
		return err
	}
	a.record.Followed = followed
	return nil
}

func (a *application) get(ctx context.Context, ref api.Ref) (*api.Object, error) {
	return persistently(ctx, a.Timeout, func() (*api.Object, error) { return a.client.Get(ctx, ref) })
}

// put applies an object that needs no adoption and no wait.
func (a *application) put(ctx context.Context, ref api.Ref, body kube.Map) error {
	_, err := persistently(ctx, a.Timeout, func() (*api.Object, error) { return a.client.Apply(ctx, ref, body) })
	return err
}

// ensure leaves alone an object that exists, or that the user may not look at.
func (a *application) ensure(ctx context.Context) error {
	live, err := a.get(ctx, refOf(a.Object))
	if apierrors.IsForbidden(err) {
		err = nil
	} else if err == nil && live == nil {
		spec, _ := a.spec() // it has no slots
		err = a.put(ctx, refOf(a.Object), spec.Body)
	}
	a.record = Record{APIVersion: a.APIVersion, Digest: a.digest(), Keep: a.Keep}
	return err
}

func (a *application) applyAndAwait(ctx context.Context, spec wire.Spec) error {
	body := a.withFluxMark(spec.Body).With(a.stackMark, "metadata", "annotations", stackAnnotation)
	if a.Prompt != "" {
		body = body.With(time.Now().UTC().Format(time.RFC3339Nano), "metadata", "annotations", a.Prompt)
	}
	if err := a.noteHolders(ctx, refOf(a.Object)); err != nil {
		return err
	}
	applied, err := a.send(ctx, body)
	if err != nil {
		return err
	}
	hadFailed := a.ID().GroupKind == kube.Job && spec.Wait.Status && ready.Judge(applied, spec.Wait).Failed
	if hadFailed && a.mayReplace(applied) {
		applied, err = a.replace(ctx, body, applied)
		if err != nil {
			return err
		}
	}
	a.remember(body, applied)
	err = ready.Await(ctx, a.client, refOf(a.Object), applied, spec.Wait, a.Timeout.Duration())
	if err != nil && hadFailed && !a.mayReplace(applied) {
		return fmt.Errorf("%w\n%s", err, "To run it again, delete it, or give it a rule with replace: true.")
	}
	return err
}

func (a *application) remember(body kube.Map, applied *api.Object) {
	owners := a.record.Owners
	if a.record.UID != applied.GetUID() {
		owners = ownersOf(applied)
	}
	a.record = a.baseRecord()
	a.record.UID = applied.GetUID()
	a.record.Version = contentVersion(applied)
	a.record.Written = lastWrite(applied)
	a.record.Owners = owners.afterApply(body)
	a.sent = true
	a.markChanging(a.Key)
}

// baseRecord holds what the declaration says.
func (a *application) baseRecord() Record {
	return Record{
		APIVersion: a.APIVersion, Digest: a.digest(), Edges: a.Edges, Servers: a.servers, Keep: a.Keep,
		Timeout: a.Timeout, Values: a.values, SecretKeys: a.secretKeys(), Ran: a.RunsOnce, Defines: a.Defines,
	}
}

// send returns an object that matches the body, and is not on its way out.
func (a *application) send(ctx context.Context, body kube.Map) (*api.Object, error) {
	mayBeCleared := func(err error) bool { return a.mayBeCleared(a.desired, err) }
	applied, err := api.Retry(ctx, settlingTime, mayBeCleared, func() (*api.Object, error) { return a.write(ctx, body) })
	if isRepairable(err) {
		applied, err = a.repairAndWrite(ctx, body, err)
	}
	fields := immutableFields(err)
	if fields == "" && (err != nil || applied.GetDeletionTimestamp() == nil) {
		return applied, err
	}
	live, err := a.get(ctx, refOf(a.Object))
	switch {
	case err != nil:
		return nil, err
	case live == nil:
		return a.write(ctx, body)
	case live.GetDeletionTimestamp() == nil && !a.mayReplace(live):
		return nil, a.immutableError(fields)
	}
	return a.replace(ctx, body, live)
}

func (a *application) write(ctx context.Context, body kube.Map) (*api.Object, error) {
	return persistently(ctx, a.Timeout, func() (*api.Object, error) {
		applied, err := a.client.Apply(ctx, refOf(a.Object), body)
		if err != nil {
			return nil, err
		}
		return a.adopt(ctx, a.client, a.desired, body, applied)
	})
}

func (a *application) repairAndWrite(ctx context.Context, body kube.Map, rejection error) (*api.Object, error) {
	live, err := a.get(ctx, refOf(a.Object))
	if err != nil {
		return nil, err
	}
	patch := repairFor(ctx, a.client, a.desired, live, rejection)
	if patch == nil {
		return nil, rejection
	}
	if _, err := a.client.Patch(ctx, refOf(a.Object), patch); err != nil {
		return nil, err
	}
	return a.write(ctx, body)
}

// replace deletes an object only once the server has said that it would take the new one.
func (a *application) replace(ctx context.Context, body kube.Map, live *api.Object) (*api.Object, error) {
	ref := refOf(a.Object)
	if live.GetDeletionTimestamp() == nil {
		if err := persist(ctx, a.Timeout, func() error { return tryAfresh(ctx, a.client, a.desired, ref) }); err != nil {
			return nil, err
		}
	}
	if a.holdsGenerated() {
		// Between the two requests, the value is nowhere but here.
		ctx = context.WithoutCancel(ctx)
	}
	if err := remove(ctx, a.client, ref, live.GetUID(), a.Timeout); err != nil {
		return nil, err
	}
	return a.write(ctx, body)
}
