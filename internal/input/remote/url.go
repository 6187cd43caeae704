package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

const (
	fetchTimeout = 5 * time.Minute
	// recheckTimeout bounds the wait for a server whose answer is already pinned and at hand.
	recheckTimeout = 5 * time.Second
	progressEvery  = time.Second
)

// IsURL reports whether a source names something on the web.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// URL returns the pinned content of a URL, pinning it on first use.
func (s *Store) URL(address string) ([]byte, error) {
	return Once(s, address, func() ([]byte, error) {
		var pin string
		err := s.locked(func() error {
			pin = s.pinned.URLs[address]
			return nil
		})
		if err != nil {
			return nil, err
		}
		content, err := s.currentOrCached(address, pin)
		if err != nil {
			return nil, err
		}
		digest := digestOf(content)
		if pin != "" && pin != digest && s.Mode != Update {
			return nil, changedError(address)
		}
		return content, s.locked(func() error {
			s.used.URLs[address] = digest
			if pin == digest {
				return nil
			}
			s.logf("Pinned %s\n  %s\n", address, digest)
			s.pinned.URLs[address] = digest
			return s.write(s.pinned)
		})
	})
}

func changedError(name string) error {
	return fmt.Errorf("%s changed since it was pinned in %s; review it, then run `fluxstack lock`", name, LockName)
}

func cachePath(digest string) (string, error) {
	root, err := os.UserCacheDir()
	return filepath.Join(root, "fluxstack", strings.TrimPrefix(filepath.Base(digest), "sha256:")), err
}

// cached returns the content of a pin, if that is whole in the cache and may be used.
func (s *Store) cached(pin string) (content []byte, atHand bool) {
	path, err := cachePath(pin)
	if err != nil || s.Mode == Update {
		return nil, false
	}
	content, _ = os.ReadFile(path)
	return content, digestOf(content) == pin
}

func addToCache(content []byte) error {
	path, err := cachePath(digestOf(content))
	if err != nil {
		return err
	}
	return files.Replace(path, content, files.Private)
}

func (s *Store) currentOrCached(address, pin string) ([]byte, error) {
	cached, atHand := s.cached(pin)
	if atHand && s.Mode == Offline {
		return cached, nil
	}
	content, err := s.download(address, atHand)
	switch {
	case err != nil && atHand:
		s.logf("Using the pinned copy: %v\n", err)
		return cached, nil
	case err != nil || atHand && digestOf(content) == pin:
		return content, err
	}
	return content, addToCache(content)
}

// client keeps its connections to itself. kustomize would be able to use one that is open in the default transport.
var client = sync.OnceValue(func() *http.Client {
	own := *http.DefaultClient
	if transport, isStandard := http.DefaultTransport.(*http.Transport); isStandard && own.Transport == nil {
		own.Transport = transport.Clone()
	}
	return &own
})

func timeout(atHand bool) time.Duration {
	if atHand {
		return recheckTimeout
	}
	return fetchTimeout
}

func (s *Store) download(address string, atHand bool) ([]byte, error) {
	return s.get(client(), address, atHand)
}

// Fetch returns what a URL serves to a client of the caller's. It pins nothing.
func (s *Store) Fetch(client *http.Client, address string) ([]byte, error) {
	return s.get(client, address, false)
}

func (s *Store) get(client *http.Client, address string, atHand bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout(atHand))
	defer cancel()
	if safeurl.HoldsCredentials(address) {
		return nil, fmt.Errorf("the URL holds credentials, which would land in %s", LockName)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("not a valid URL: %w", errors.Unwrap(err))
	}
	response, err := client.Do(request)
	if err != nil {
		var failure *url.Error
		if errors.As(err, &failure) {
			err = failure.Err
		}
		return nil, fmt.Errorf("cannot fetch %s: %w", address, err)
	}
	defer func() { _ = response.Body.Close() }()
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", address, yamldoc.MaxFileBytes>>20)
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("cannot fetch %s: %s", address, response.Status)
	case response.ContentLength > yamldoc.MaxFileBytes:
		return nil, tooLarge
	}
	meter := &progress{store: s, address: address, shown: time.Now()}
	content, err := io.ReadAll(io.TeeReader(io.LimitReader(response.Body, yamldoc.MaxFileBytes+1), meter))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot fetch %s: %w", address, err)
	case len(content) > yamldoc.MaxFileBytes:
		return nil, tooLarge
	case isWebPage(content):
		return nil, fmt.Errorf("%s is a web page; use the URL of the raw file", address)
	}
	return content, nil
}

func isWebPage(content []byte) bool {
	opening := strings.TrimSpace(string(content[:min(len(content), 100)]))
	return strings.HasPrefix(strings.ToLower(opening), "<!doctype html")
}

// progress reports on a download once it has proved slow.
type progress struct {
	store   *Store
	address string
	bytes   int
	shown   time.Time
}

func (p *progress) Write(chunk []byte) (int, error) {
	p.bytes += len(chunk)
	if time.Since(p.shown) >= progressEvery {
		p.shown = time.Now()
		p.store.logf("Downloading %s: %d KiB\n", p.address, p.bytes>>10)
	}
	return len(chunk), nil
}
