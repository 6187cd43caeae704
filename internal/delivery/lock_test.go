package delivery

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func entry(address, version string) string {
	return fmt.Sprintf("provider %q {\n  version = %q\n  hashes = [\n    \"zh:abc\",\n  ]\n}\n", address, version)
}

func writeLock(t *testing.T, entries ...string) {
	testkit.Write(t, filepath.Join("dev", lockName), strings.Join(entries, "\n"))
}

func TestOtherProvidersStayLockedUnlessInitWouldRefuseThem(t *testing.T) {
	newMachine(t)
	install(t, "first")
	kept := []string{
		entry("registry.terraform.io/hashicorp/tls", "4.3.0"),
		entry("registry.terraform.io/acme/in-a-module", "1.0.0"),
		entry("example.com/hashicorp/helm", "1.0.0"),
	}
	writeLock(t, append(kept,
		entry("registry.terraform.io/hashicorp/helm", "2.17.0"),
		entry("registry.opentofu.org/hashicorp/helm", "2.17.0"),
		entry(ourAddress(terraformRegistry), "0.1.7"))...)
	stack := requiring("hashicorp/helm ~> 3.1", "tls ~> 4.1")
	deliver(t, stack)
	lock := readLock(t)
	testkit.Contains(t, lock, kept...)
	testkit.Equal(t, strings.Contains(lock, `"2.17.0"`) || strings.Contains(lock, `"0.1.7"`), false)
	expectLocked(t, 1)

	deliver(t, stack)
	testkit.Equal(t, readLock(t), lock)
}

func TestTheEntryThatInitDroppedStaysOut(t *testing.T) {
	newMachine(t)
	install(t, "first")
	version := deliver(t, requiring()).host.version()
	writeLock(t, entry(ourAddress(terraformRegistry), version))
	deliver(t, requiring())
	testkit.Equal(t, strings.Contains(readLock(t), tofuRegistry), false)
}

func TestALockFileThatCannotBeReadIsNotOverwritten(t *testing.T) {
	newMachine(t)
	install(t, "first")
	writeLock(t, "<<<<<<< HEAD\n")
	_, err := Prepare(requiring())
	testkit.Refused(t, err, filepath.Join("dev", lockName)+":1", "Mend or delete")
	testkit.Equal(t, readLock(t), "<<<<<<< HEAD\n")
}
