package hostkeys_test

import (
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/kit/hostkeys"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func FuzzSelect(f *testing.F) {
	const address = "git.example.com:22"
	for _, seed := range []string{
		"git.example.com " + key, "*.example.com,!git.* " + key + "\n[git.example.com]:22 " + otherKey + " note",
		"@revoked * " + key + "\n* " + key, "|1|c2FsdA==|aGFzaA== " + key, key, "@cert-authority * " + key,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := hostkeys.Select("f", text, address)
		if err != nil {
			testkit.Located(t, err, "f", text)
			return
		}
		written := keys.KnownHosts(address)
		for other, want := range map[string]string{address: written, "git.example.com:2222": "", "example.com:22": ""} {
			again, err := hostkeys.Select("f", written, other)
			testkit.OK(t, err)
			testkit.Equal(t, again.KnownHosts(other), want)
		}
		// A revoked key is never trusted, whatever else the file says.
		var revocations strings.Builder
		for _, key := range keys {
			revocations.WriteString("@revoked * " + string(ssh.MarshalAuthorizedKey(key)))
		}
		left, err := hostkeys.Select("f", revocations.String()+text, address)
		testkit.OK(t, err)
		testkit.Equal(t, len(left), 0)
	})
}
