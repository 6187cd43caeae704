package api

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// IsAnswer reports whether an error comes from the server, and not from the way to it.
func IsAnswer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) || IsUnknownKind(err)
}

// IsInterruption reports whether the server is out of reach, restarting or throttling.
func IsInterruption(err error) bool {
	var operation *net.OpError
	if errors.As(err, &operation) {
		// A refused certificate is an alert from the other end, and stays refused.
		return operation.Op != "remote error"
	}
	return apierrors.IsTooManyRequests(err) || apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err) ||
		errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) || utilnet.IsTimeout(err)
}

// IsPassing reports whether the same request may succeed later. All else is a rejection.
func IsPassing(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return IsInterruption(err)
	}
	// The server reports a field that its schema lacks as its own fault.
	if strings.Contains(status.Status().Message, "failed to create typed patch object") {
		return false
	}
	// A webhook may deny a request with any code.
	if strings.Contains(status.Status().Message, "denied the request") {
		return false
	}
	return status.Status().Code >= 500 || IsInterruption(err) || apierrors.IsConflict(err) ||
		apierrors.HasStatusCause(err, "NamespaceTerminating")
}

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// Backoff spaces out tries. The zero value is ready for use.
type Backoff struct{ pause time.Duration }

// Sleep reports false if ctx ends first.
func (b *Backoff) Sleep(ctx context.Context) bool {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	select {
	case <-time.After(b.pause/2 + rand.N(b.pause/2)):
		return true
	case <-ctx.Done():
		return false
	}
}

// Retry repeats try while it fails in a way that again accepts, for as long as patience lasts after the first failure.
func Retry[T any](ctx context.Context, patience time.Duration, again func(error) bool, try func() (T, error)) (T, error) {
	var backoff Backoff
	result, err := try()
	deadline := time.Now().Add(patience)
	for err != nil && again(err) && time.Now().Before(deadline) && backoff.Sleep(ctx) {
		result, err = try()
	}
	return result, err
}
