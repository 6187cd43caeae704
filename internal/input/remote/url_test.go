package remote_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// server serves text that a test may change, and gives the test a cache of its own.
type server struct {
	*httptest.Server
	text     atomic.Value
	requests atomic.Int32
}

func serve(t *testing.T, text string) *server {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	s := &server{}
	s.text.Store(text)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		switch r.URL.Path {
		case "/missing":
			http.NotFound(w, r)
		case "/huge":
			w.Header().Set("Content-Length", strconv.Itoa(yamldoc.MaxFileBytes+1))
		case "/endless":
			_, _ = w.Write(make([]byte, yamldoc.MaxFileBytes+1))
		case "/cut":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "a: 1")
		default:
			_, _ = io.WriteString(w, s.text.Load().(string))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func open(dir string, mode remote.Mode) *remote.Store {
	store := remote.NewStore(dir)
	store.Mode, store.Log = mode, io.Discard
	return store
}

func TestAURLIsPinnedUntilAChangeIsAccepted(t *testing.T) {
	s, dir := serve(t, "one"), t.TempDir()
	gives := func(mode remote.Mode, want string) {
		t.Helper()
		content, err := open(dir, mode).URL(s.URL)
		testkit.OK(t, err)
		testkit.Equal(t, string(content), want)
	}
	gives(remote.Verify, "one")
	s.text.Store("two")
	gives(remote.Offline, "one")
	testkit.Equal(t, s.requests.Load(), 1)
	_, err := open(dir, remote.Verify).URL(s.URL)
	testkit.Refused(t, err, "changed since it was pinned", "fluxstack lock")
	gives(remote.Update, "two")
	s.Close()
	gives(remote.Verify, "two")
	_, err = open(dir, remote.Update).URL(s.URL)
	testkit.Refused(t, err, "cannot fetch")
}

func TestWhatIsNotAFileIsNotPinned(t *testing.T) {
	s, dir := serve(t, "\n<!DOCTYPE html>"), t.TempDir()
	for address, want := range map[string]string{
		s.URL: "is a web page", s.URL + "/missing": "404", s.URL + "/huge": "larger than the limit",
		s.URL + "/endless": "larger than the limit", s.URL + "/cut": "unexpected EOF",
		strings.Replace(s.URL, "//", "//me:secret@", 1): "holds credentials",
	} {
		_, err := open(dir, remote.Verify).URL(address)
		testkit.Refused(t, err, want)
	}
	entries, _ := os.ReadDir(dir)
	testkit.Equal(t, len(entries), 0)
}
