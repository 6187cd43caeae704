package remote_test

import (
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

func cachedFile(t *testing.T) string {
	root, err := os.UserCacheDir()
	testkit.OK(t, err)
	names, _ := filepath.Glob(filepath.Join(root, "fluxstack", "*"))
	testkit.Equal(t, len(names), 1)
	return names[0]
}

func TestTheCachedCopyIsPrivateAndServesOnlyWhileItMatchesThePin(t *testing.T) {
	s, dir := serve(t, "one"), t.TempDir()
	_, err := open(dir, remote.Verify).URL(s.URL)
	testkit.OK(t, err)
	info, err := os.Stat(cachedFile(t))
	testkit.OK(t, err)
	testkit.Equal(t, info.Mode().Perm(), 0o600)
	testkit.Write(t, cachedFile(t), "damaged")
	content, err := open(dir, remote.Offline).URL(s.URL)
	testkit.OK(t, err)
	testkit.Equal(t, string(content), "one")
}

// Over HTTP/2, kustomize could use an open connection without being asked about.
func TestADownloadLeavesNoConnectionInTheDefaultTransport(t *testing.T) {
	s := serve(t, "one")
	_, err := open(t.TempDir(), remote.Verify).URL(s.URL)
	testkit.OK(t, err)
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { testkit.Equal(t, got.Reused, false) }}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), http.MethodGet, s.URL, nil)
	testkit.OK(t, err)
	response, err := http.DefaultClient.Do(request)
	testkit.OK(t, err)
	testkit.OK(t, response.Body.Close())
}
