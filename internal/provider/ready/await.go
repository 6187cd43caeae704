package ready

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// staleFailureGrace is how long a Deployment may go on reporting that the rollout before this one stalled. Its
// controller clears that only once the new one has made progress.
const staleFailureGrace = 30 * time.Second

// Await follows an object from the state that an apply returned until it is ready.
func Await(
	ctx context.Context, client *api.Client, ref api.Ref, applied *api.Object, wait wire.Wait, timeout time.Duration,
) error {
	if wait.IsZero() {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	started, last := time.Now(), applied
	var verdict Verdict
	finished, connectionErr := client.Follow(waiting, ref, applied, func(state *api.Object) bool {
		if state == nil || state.GetUID() != applied.GetUID() {
			verdict = failed("it was deleted before it was seen to be ready")
			return true
		}
		last = state
		verdict = Judge(state, wait)
		if time.Since(started) < staleFailureGrace && repeatsEarlierFailure(applied, state) {
			verdict.Failed = false
		}
		return verdict.Lacks == "" || verdict.Failed
	})
	switch {
	case finished && !verdict.Failed:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	lines := []string{verdict.Lacks}
	if !finished {
		lines[0] = fmt.Sprintf("not ready after %s: %s", timeout, verdict.Lacks)
	}
	if connectionErr != nil {
		lines = append(lines, "Last request: "+connectionErr.Error())
	}
	return errors.New(strings.Join(append(lines, explain(ctx, client, last)...), "\n"))
}

func repeatsEarlierFailure(applied, state *api.Object) bool {
	earlier := conditionOf(applied.Object, "Progressing")
	isNewRollout := isBehind(applied, kube.Map(applied.Object).Map("status"))
	return isNewRollout && earlier != nil && reflect.DeepEqual(earlier, conditionOf(state.Object, "Progressing"))
}
