// Package sopstest encrypts files for tests, with the real sops and a new age key.
package sopstest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// OnlyValues has sops encrypt a manifest as Flux's guide does.
const OnlyValues = "--encrypted-regex=^(data|stringData)$"

// Key is an age identity.
type Key struct {
	t testing.TB
	// Private is for SOPS_AGE_KEY.
	Private   string
	recipient string
}

// NewKey skips the test if sops is not installed.
func NewKey(t testing.TB) Key {
	t.Helper()
	labtest.Require(t, "sops")
	identity, err := age.GenerateX25519Identity()
	testkit.OK(t, err)
	return Key{t: t, Private: identity.String(), recipient: identity.Recipient().String()}
}

// Encrypt takes a format as sops names it: yaml, json or dotenv.
func (k Key) Encrypt(format, text string, flags ...string) string {
	k.t.Helper()
	program, err := tools.Path("sops")
	testkit.OK(k.t, err)
	args := append([]string{"--encrypt", "--age", k.recipient, "--input-type", format, "--output-type", format}, flags...)
	command := exec.CommandContext(k.t.Context(), program, append(args, "/dev/stdin")...)
	var said strings.Builder
	command.Dir, command.Env, command.Stdin, command.Stderr = k.t.TempDir(), []string{}, strings.NewReader(text), &said
	encrypted, err := command.Output()
	if err != nil {
		k.t.Fatalf("sops: %v\n%s", err, &said)
	}
	return string(encrypted)
}

// Use gives this process the pinned sops and this key, and no other.
func (k Key) Use() {
	home := k.t.TempDir()
	k.t.Setenv("PATH", filepath.Join(tools.Dir(), "bin"))
	// Its default follows HOME.
	k.t.Setenv("FLUXSTACK_TOOLS", tools.Dir())
	k.t.Setenv("HOME", home)
	k.t.Setenv("XDG_CONFIG_HOME", home)
	k.t.Setenv("SOPS_AGE_KEY", k.Private)
}
