package safeurl_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
)

func TestCredentialsAreFoundWhereverTheyStand(t *testing.T) {
	for _, address := range []string{
		"https://me:pw@host/a", "https://token@host", "oci://token@host/a", " HTTPS://token@host", "https://:pw@host",
		"https://me:1234@host", "https://me:p/w@host/a", "https://me:p?w#@host", "https://me@corp:pw@[::1]/a",
		"git::https://token@host/a", "ssh://git:pw@host/a", "me:pw@host:a/b", "git::me:pw@host:a/b",
		"git@host:a?ref=v1&sshkey=aGk=", "https://me:pw@${TfToken[TOKEN.1]}/a",
	} {
		if !safeurl.HoldsCredentials(address) {
			t.Errorf("%s passes", address)
		}
	}
}

func TestOtherUsesOfAnAtSignPass(t *testing.T) {
	for _, address := range []string{
		"", "charts/a@2", "alias:acme", "git@host:a/b.git", "git::git@host:a.git//b?ref=c@1", "ssh://git@host:2222/a/b",
		"git::ssh://git@host/a", "git+ssh://git@[::1]:22/a", "https://host/a@1.0/b.yaml", "oci://host:5000/a@sha256:00",
	} {
		if safeurl.HoldsCredentials(address) {
			t.Errorf("%s is refused", address)
		}
	}
}
