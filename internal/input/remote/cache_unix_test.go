//go:build unix

package remote_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

func TestAPinCannotNameAFileOutsideTheCache(t *testing.T) {
	s := serve(t, "one")
	root, err := os.UserCacheDir()
	testkit.OK(t, err)
	testkit.OK(t, os.MkdirAll(root, 0o700))
	// Whoever opens a pipe waits for its other end.
	testkit.OK(t, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o600))
	dir := testkit.Dir(t, map[string]string{remote.LockName: "version: 1\nurls: {'" + s.URL + "': ../pipe}"})
	done := make(chan error, 1)
	go func() {
		_, err := open(dir, remote.Verify).URL(s.URL)
		done <- err
	}()
	select {
	case err := <-done:
		testkit.Refused(t, err, "changed since it was pinned")
	case <-time.After(20 * time.Second):
		t.Error("the pipe was opened")
	}
}
