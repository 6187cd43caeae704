package remote_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

const hostKey = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl\n"

func TestAChangedHostKeyIsRefusedWithBothFingerprints(t *testing.T) {
	s, dir := serve(t, "host"+hostKey), t.TempDir()
	_, err := open(dir, remote.Verify).HostKeys("host:22", s.URL)
	testkit.OK(t, err)
	changed := "host ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf\n"
	s.text.Store(changed)
	_, err = open(dir, remote.Verify).HostKeys("host:22", s.URL)
	testkit.Refused(t, err, "changed since they were pinned", "SHA256:+DiY3", "SHA256:eUXGG")
	_, err = open(dir, remote.Update).HostKeys("host:22", s.URL)
	testkit.OK(t, err)
	testkit.Contains(t, testkit.Read(t, filepath.Join(dir, remote.LockName)), changed)
}

func TestAScanIsShownAndServesWhenTheHostIsDown(t *testing.T) {
	host, dir := labtest.GitHost(t), t.TempDir()
	address, store := fmt.Sprintf("127.0.0.1:%d", host.SSHPort), open(dir, remote.Verify)
	var shown strings.Builder
	store.Log = &shown
	scanned, err := store.HostKeys(address, "")
	testkit.OK(t, err)
	testkit.Equal(t, strings.Count(shown.String(), "SHA256:"), 3)
	host.Stop()
	pinned, err := open(dir, remote.Verify).HostKeys(address, "")
	testkit.OK(t, err)
	testkit.Equal(t, pinned, scanned)
}

func TestHostKeysThatAreInUseSurvivePruning(t *testing.T) {
	s, dir := serve(t, "host"+hostKey), t.TempDir()
	for range 2 {
		store := open(dir, remote.Update)
		_, err := store.HostKeys("host:22", s.URL)
		testkit.OK(t, err)
		testkit.OK(t, store.Prune())
		testkit.Contains(t, testkit.Read(t, filepath.Join(dir, remote.LockName)), "host"+hostKey)
	}
}

func TestADamagedPinIsNotReplacedByWhatTheHostServes(t *testing.T) {
	s := serve(t, "host"+hostKey)
	dir := testkit.Dir(t, map[string]string{remote.LockName: "version: 1\nhostKeys: {host: [host ssh-ed25519 AAAA]}"})
	_, err := open(dir, remote.Verify).HostKeys("host:22", s.URL)
	testkit.Refused(t, err, "the key for host is damaged")
}

func TestAnAnswerWithNoKeysLeavesThePin(t *testing.T) {
	s, dir := serve(t, "host"+hostKey), t.TempDir()
	_, err := open(dir, remote.Verify).HostKeys("host:22", s.URL)
	testkit.OK(t, err)
	s.text.Store("other" + hostKey)
	keys, err := open(dir, remote.Update).HostKeys("host:22", s.URL)
	testkit.OK(t, err)
	testkit.Equal(t, keys, "")
	testkit.Contains(t, testkit.Read(t, filepath.Join(dir, remote.LockName)), "host"+hostKey)
}
