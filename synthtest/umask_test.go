//go:build unix

package synthtest_test

import (
	"syscall"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestASnapshotIsTheSameUnderAnyUmask(t *testing.T) {
	snapshot := func() string { return synthtest.Synth(t, holding("ConfigMap", "a", manifestset.Helm)).YAML() }
	want := snapshot()
	defer syscall.Umask(syscall.Umask(0o077))
	testkit.Equal(t, snapshot(), want)
}
