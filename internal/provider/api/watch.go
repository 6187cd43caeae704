package api

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// watchSpan ends each watch, so that one that has gone silent costs little, and a verdict that depends on time is renewed.
const watchSpan = 15 * time.Second

// Follow shows done each state of an object, starting with from, until done accepts one or ctx ends. Nil is the
// state of an object that is gone. No failure of the connection ends it. It returns the last error that it met.
func (c *Client) Follow(ctx context.Context, ref Ref, from *Object, done func(*Object) bool) (finished bool, lastErr error) {
	var backoff Backoff
	latest := from
	see := func(state *Object) bool {
		if state != nil {
			latest = state
		}
		return done(state)
	}
	if see(from) {
		return true, nil
	}
	for {
		// A watch goes on from the last state seen, so a Job that ends and deletes itself in a gap is not missed.
		finished, err := c.watch(ctx, ref, latest.GetResourceVersion(), see)
		if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
			finished, err = c.watch(ctx, ref, "", see)
		}
		if finished {
			return true, nil
		}
		if !backoff.Sleep(ctx) {
			return false, lastErr
		}
		if IsInterruption(err) {
			lastErr = err
			continue
		}
		state, err := c.Get(ctx, ref)
		if err == nil && see(state) {
			return true, nil
		}
		if ctx.Err() == nil {
			lastErr = err
		}
	}
}

func (c *Client) watch(ctx context.Context, ref Ref, version string, see func(*Object) bool) (finished bool, err error) {
	at, err := c.endpointOf(ctx, ref)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, watchSpan)
	defer cancel()
	named := fields.OneTermEqualSelector("metadata.name", ref.Name)
	watcher, err := c.objects(at).Watch(ctx, metav1.ListOptions{FieldSelector: named.String(), ResourceVersion: version})
	if err != nil {
		return false, err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		state, isObject := event.Object.(*Object)
		if !isObject || event.Type == watch.Error {
			return false, apierrors.FromObject(event.Object)
		}
		if see(state) || event.Type == watch.Deleted && see(nil) {
			return true, nil
		}
	}
	return false, nil
}
