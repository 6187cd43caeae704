package giturl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestCloneURLsAreReadAsPeopleCopyThem(t *testing.T) {
	for text, want := range map[string]string{
		"git@gitlab.com:acme/team/fleet.git":            "ssh://git@gitlab.com/acme/team/fleet.git",
		" git clone GitHub.com:acme/fleet\n":            "ssh://git@github.com/acme/fleet",
		"me@host:/srv/fleet.git":                        "ssh://me@host/srv/fleet.git",
		"git@[::1]:acme/fleet":                          "ssh://git@[::1]/acme/fleet",
		"git@ssh.dev.azure.com:v3/acme/My%20Team/fleet": "ssh://git@ssh.dev.azure.com/v3/acme/My%20Team/fleet",
		"ssh://host:22/acme/fleet/":                     "ssh://git@host/acme/fleet",
		"git+ssh://git@host:2222/acme/fleet":            "ssh://git@host:2222/acme/fleet",
		"https://me@host:443/acme/fleet.git":            "https://host/acme/fleet.git",
		"oci://host:5000/acme/fleet":                    "oci://host:5000/acme/fleet",
	} {
		u, err := giturl.Parse(text)
		testkit.OK(t, err)
		testkit.Equal(t, u.String(), want)
	}
}

func TestAURLKnowsItsProjectAndAddress(t *testing.T) {
	u, err := giturl.Parse("git@host:acme/team/fleet.git")
	testkit.OK(t, err)
	testkit.Equal(t, u.Project()+" "+u.SSHAddress(), "acme/team/fleet host:22")
}

func TestOtherTextIsRefusedWithoutRepeatingAPassword(t *testing.T) {
	for text, want := range map[string]string{
		"github.com/acme/fleet":                   "is not a clone URL",
		"https:/github.com/acme/fleet":            "is not a clone URL",
		`C:\code\fleet`:                           "is not a clone URL",
		"git@host:2222/acme/fleet":                "could be a port or a group",
		"ssh://git@host:acme/fleet":               "a colon the port",
		"ssh://host:70000/fleet":                  "out of range",
		"git://host/fleet":                        "has the scheme git",
		"https://host":                            "needs both",
		"https://github.com/acme/fleet/tree/main": "is a page",
		"https://me:hunter2@host/fleet":           "holds a password",
		"https://me:hunter2/x@host/fleet":         "holds a password",
		"me:hunter2@host:acme/fleet":              "holds a password",
	} {
		_, err := giturl.Parse(text)
		if testkit.Refused(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the password is in %q", err)
		}
	}
}
