package hostkeys_test

import (
	"fmt"
	"net"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/fluxstack/fluxstack/constructs/kit/hostkeys"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

const (
	key      = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
	otherKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf"
)

func TestBuiltInKeysHaveThePublishedFingerprints(t *testing.T) {
	github := []string{
		"+DiY3wvvV6TuJJhbpZisF/zLDA0zPMSvHdkr4UvCOqU",
		"p2QAMXNIC1TJYWeIOttrVc98/R1BUFWu3/LiyKgUfQM",
		"uNiVztksCsDhcc0u9e8BujQXVUpKZIDTMczCvj3tD2s",
	}
	gitlab := []string{
		"eUXGGm1YGsMAS7vkcx6JOJdOGHPem5gQp4taiCfCLB8",
		"HbW3g8zUjNSksFbqTiUWPWg2Bq1x8xdGUrliXFzSnUw",
		"ROQFvPThGrW4RuWLoL9tq9I9zJ42fK4XywyRtbOz/EQ",
	}
	for address, want := range map[string][]string{
		"github.com:22":         github,
		"ssh.github.com:443":    github,
		"gitlab.com:22":         gitlab,
		"altssh.gitlab.com:443": gitlab,
		"github.com:2222":       nil,
	} {
		keys := hostkeys.Builtin(address)
		testkit.Equal(t, len(keys), len(want))
		testkit.Contains(t, keys.Fingerprints(), want...)
	}
}

func TestOnlyLinesForTheHostAndPortCount(t *testing.T) {
	const name = "[git.example.com]:2222"
	for hosts, covers := range map[string]bool{
		name: true, "other,[GIT.example.com]:2222": true, "[*.example.com]:2222": true, knownhosts.HashHostname(name): true,
		"git.example.com": false, "*,!" + name: false, knownhosts.HashHostname("git.example.com"): false,
		"@cert-authority " + name: false, "# " + name: false, name + " " + key + "\n@revoked *": false,
	} {
		keys, err := hostkeys.Select("f", "other damaged line\n"+hosts+" "+key+" comment\n", "git.example.com:2222")
		testkit.OK(t, err)
		if got := keys.KnownHosts("git.example.com:2222"); (got == name+" "+key+"\n") != covers {
			t.Errorf("%s gives %q", hosts, got)
		}
	}
}

func TestDamagedAndConflictingLinesAreRefused(t *testing.T) {
	_, err := hostkeys.Select("f", key+"\nhost "+key[:40]+"\nhost "+key+"\nhost "+otherKey, "host:22")
	testkit.Refused(t, err, "f:1: this key has no host", "f:2: the key for host is damaged",
		"f:4: a second ssh-ed25519 key")
}

func TestAScanFindsEveryTypeOfKey(t *testing.T) {
	host := labtest.GitHost(t)
	address := fmt.Sprintf("127.0.0.1:%d", host.SSHPort)
	scanned, err := hostkeys.Scan(address, func() (net.Conn, error) { return net.Dial("tcp", address) })
	testkit.OK(t, err)
	known, err := hostkeys.Select("f", host.KnownHosts, address)
	testkit.OK(t, err)
	testkit.Equal(t, len(scanned), 3)
	testkit.Equal(t, scanned.KnownHosts(address), known.KnownHosts(address))
}

func TestAServerThatHangsUpIsNotTakenForOneWithNoKeys(t *testing.T) {
	_, err := hostkeys.Scan("host:22", func() (net.Conn, error) {
		ours, theirs := net.Pipe()
		return ours, theirs.Close()
	})
	testkit.Refused(t, err, "host does not answer as an SSH server")
}
