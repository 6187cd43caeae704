package delivery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestTheCommandIsReadThroughOnlyOnceItHasChanged(t *testing.T) {
	newMachine(t)
	head := strings.Repeat("x", buildIDReach)
	command := install(t, head+"1")
	installed := stat(t, command).ModTime()
	deliver(t, requiring())
	first, lock := delivered(t, "dev")[0], readLock(t)

	// Only a reader of the whole file could see this change.
	testkit.Write(t, command, head+"2")
	testkit.OK(t, os.Chtimes(command, installed, installed))
	start(t, command)
	deliver(t, requiring())
	testkit.Equal(t, readLock(t), lock)
	testkit.Equal(t, testkit.Read(t, first), head+"1")

	testkit.OK(t, os.Chtimes(command, installed, installed.Add(time.Minute)))
	start(t, command)
	deliver(t, requiring())
	expectLocked(t, 1)
	testkit.Equal(t, testkit.Read(t, delivered(t, "dev")[0]), head+"2")
}

func TestANewBuildClearsOutThoseLongUnused(t *testing.T) {
	newMachine(t)
	cached := map[string]string{}
	for _, text := range []string{"old", "recent"} {
		install(t, text)
		cached[text] = deliver(t, requiring()).host.path
	}
	testkit.OK(t, os.Chtimes(cached["old"], time.Time{}, time.Now().Add(-2*keptUnused)))
	install(t, "new")
	deliver(t, requiring())
	_, err := os.Stat(cached["old"])
	testkit.Equal(t, os.IsNotExist(err), true)
	testkit.Equal(t, testkit.Read(t, cached["recent"]), "recent")
}

func TestAUserWithNoHomeGetsTheProviderToo(t *testing.T) {
	home := newMachine(t)
	testkit.Write(t, filepath.Join(home, "file"), "")
	t.Setenv("HOME", filepath.Join(home, "file"))
	install(t, "first")
	deliver(t, requiring())
	expectLocked(t, 1)
}
