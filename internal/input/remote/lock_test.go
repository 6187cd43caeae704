package remote_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// The file is a stored format. If this test fails, fix the code.
func TestAVersionOneLockStillOpens(t *testing.T) {
	s := serve(t, "one")
	// One store fills the cache, and the other, which names a host that does not exist, must find it there.
	_, err := open(t.TempDir(), remote.Verify).URL(s.URL)
	testkit.OK(t, err)
	store := open("testdata/v1", remote.Offline)
	content, err := store.URL("https://downloads.invalid/install.yaml")
	testkit.OK(t, err)
	testkit.Equal(t, string(content), "one")
	keys, err := store.HostKeys("git.invalid:2222", "")
	testkit.OK(t, err)
	testkit.Equal(t, keys, "[git.invalid]:2222"+hostKey)
}

func TestPruningKeepsOnlyWhatWasUsed(t *testing.T) {
	s := serve(t, "two")
	dir := testkit.Dir(t, map[string]string{remote.LockName: testkit.Read(t, "testdata/v1/fluxstack.lock")})
	store := open(dir, remote.Update)
	_, err := store.URL(s.URL)
	testkit.OK(t, err)
	testkit.OK(t, store.Prune())
	count, _, err := store.Count()
	testkit.OK(t, err)
	text := testkit.Read(t, filepath.Join(dir, remote.LockName))
	if count != 1 || strings.Contains(text, ".invalid") || !strings.Contains(text, s.URL) {
		t.Errorf("%d pins in:\n%s", count, text)
	}
}

func TestADamagedLockIsNeverTakenForAnEmptyOne(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "is damaged",
		"version: 1\nurl: {}":        "fluxstack.lock:2: is damaged",
		"version: 1\n\xff":           "fluxstack.lock:2: is not UTF-8",
		"version: 2\nnew: 1":         "newer fluxstack",
		"version: 1\n<<<<<<< HEAD\n": "merge conflict",
	} {
		err := open(testkit.Dir(t, map[string]string{remote.LockName: text}), remote.Verify).Prune()
		testkit.Refused(t, err, want)
	}
}

func TestAMistypedModeIsRefused(t *testing.T) {
	t.Setenv("FLUXSTACK_LOCK", "ofline")
	testkit.Refused(t, remote.NewStore(t.TempDir()).Prune(), "FLUXSTACK_LOCK", "offline")
}
