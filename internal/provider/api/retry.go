package api

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// IsAnswer reports whether an error comes from the server, and not from the way to it.
func IsAnswer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) || IsUnknownKind(err)
}

// IsInterruption reports whether the server is out of reach, restarting or throttling.
func IsInterruption(err error) bool {
	if err == nil {
		return false
	}
	if IsAnswer(err) {
		timedOut := apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err)
		return timedOut || apierrors.IsTooManyRequests(err) || isFromGateway(err)
	}
	// A certificate or a login that is refused stays refused.
	if errors.As(err, new(*tls.CertificateVerificationError)) || lasting.MatchString(err.Error()) {
		return false
	}
	return errors.As(err, new(*url.Error)) || strings.Contains(err.Error(), "when reading response body")
}

var lasting = regexp.MustCompile(`remote error: tls:|getting credentials:|HTTP response to HTTPS client`)

// isFromGateway recognizes a load balancer that has no server to pass the request to.
func isFromGateway(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code == http.StatusBadGateway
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
