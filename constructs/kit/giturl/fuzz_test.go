package giturl_test

import (
	"net"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"git@example.com:acme/fleet.git", "ssh://git@[::1]:2222/a/b", "https://me@example.com:443/a/b%20c/",
		"oci://example.com/a", "git clone example.com:22/a/b", "p@ss/w:rd#",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, start := range []string{"https://me:hunter2", "me:hunter2"} {
			u, err := giturl.Parse(start + text + "@example.com/acme/fleet")
			if err != nil && strings.Contains(err.Error(), "hunter2") || err == nil && start != "me:hunter2" {
				t.Fatalf("a password got through: %v, %v", u, err)
			}
		}
		u, err := giturl.Parse(text)
		if err != nil {
			return
		}
		// Flux gets the printed form, which must name the same repository.
		again, err := giturl.Parse(u.String())
		testkit.OK(t, err)
		testkit.Equal(t, again, u)
		host, _, err := net.SplitHostPort(u.SSHAddress())
		testkit.OK(t, err)
		testkit.Equal(t, host, u.Host)
	})
}
