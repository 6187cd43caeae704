package remote

import (
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func FuzzLock(f *testing.F) {
	f.Add(testkit.Read(f, "testdata/v1/"+LockName))
	f.Add("version: 1\nurls: {a: b}\nhostKeys: {c: [d]}")
	f.Add("version: 2")
	store := NewStore(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		testkit.Write(t, filepath.Join(store.dir, LockName), text)
		read, err := store.read()
		if err != nil {
			testkit.Refused(t, err, LockName+":")
			return
		}
		// Each new pin rewrites the file, which must keep the others.
		testkit.OK(t, store.write(read))
		again, err := store.read()
		testkit.OK(t, err)
		testkit.Equal(t, again.URLs, read.URLs)
		testkit.Equal(t, len(again.HostKeys), len(read.HostKeys))
		for host, lines := range read.HostKeys {
			testkit.Equal(t, append([]string{}, again.HostKeys[host]...), append([]string{}, lines...))
		}
	})
}
