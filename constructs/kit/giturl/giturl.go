// Package giturl reads clone URLs as people copy them.
package giturl

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
)

// URL is a repository's address.
type URL struct {
	// Scheme is ssh, https, http or oci.
	Scheme string
	User   string
	Host   string
	// Port is empty for the scheme's usual one.
	Port string
	// Path has no slash at either end.
	Path string
}

var (
	scpLike     = regexp.MustCompile(`^(?:([^@/:]+)@)?(\[[0-9a-fA-F:.]+\]|[^@/:\[\]]+):(.+)$`)
	leadingPort = regexp.MustCompile(`^(\d{2,5})/(.+/.+)$`)
	pageOfRepo  = regexp.MustCompile(`/-/|^[^/]+/[^/]+/(tree|blob)/`)
	// loneUser may be a token, but is dropped from all but an SSH URL.
	loneUser = regexp.MustCompile(`^([\w+]+://)[^/:@]*@`)
	// A drive letter, or a scheme that lost a slash, would pass for a host.
	notAHost   = regexp.MustCompile(`^([A-Za-z]:[/\\]|(https?|ssh|oci):)`)
	validHost  = regexp.MustCompile(`^[\pL\pM\pN_.-]+$`)
	usualPorts = map[string]string{"ssh": "22", "https": "443", "http": "80", "oci": ""}
)

// Parse reads an ssh://, https://, http:// or oci:// URL, or the scp-like user@host:path.
// Its errors never repeat a URL that may hold a password.
func Parse(text string) (URL, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "git clone ")
	if safeurl.HoldsCredentials(loneUser.ReplaceAllString(text, "$1")) {
		return URL{}, errors.New("holds a password, which would land in state; pass it as credentials")
	}
	text, err := withScheme(text)
	if err != nil {
		return URL{}, err
	}
	parsed, err := url.Parse(text)
	if err != nil {
		const advice = "after ssh://host, a slash starts the path and a colon the port"
		return URL{}, fmt.Errorf("is not a valid URL: %w; %s", errors.Unwrap(err), advice)
	}
	u := URL{
		Scheme: strings.TrimPrefix(parsed.Scheme, "git+"),
		User:   parsed.User.Username(),
		Host:   strings.ToLower(parsed.Hostname()),
		Port:   parsed.Port(),
		Path:   strings.Trim(parsed.Path, "/"),
	}
	usual, supported := usualPorts[u.Scheme]
	overHTTP := u.Scheme == "https" || u.Scheme == "http"
	_, portErr := strconv.ParseUint(cmp.Or(u.Port, "1"), 10, 16)
	switch {
	case !supported:
		return URL{}, fmt.Errorf("has the scheme %s; use ssh, https or oci", parsed.Scheme)
	case u.Host == "" || u.Path == "":
		return URL{}, errors.New("needs both a host and a repository")
	case !validHost.MatchString(u.Host) && net.ParseIP(u.Host) == nil:
		return URL{}, errors.New("has a host that is neither a name nor an IP address")
	case portErr != nil:
		return URL{}, fmt.Errorf("has the port %s, which is out of range", u.Port)
	case parsed.RawQuery != "" || parsed.Fragment != "" || overHTTP && pageOfRepo.MatchString(u.Path):
		return URL{}, errors.New("is a page, not a clone URL; copy the one under Clone or Code")
	}
	if u.Port == usual {
		u.Port = ""
	}
	if u.Scheme == "ssh" {
		u.User = cmp.Or(u.User, "git")
	} else {
		// Hosts put the viewer's name, or a token, here. Flux takes both from its Secret.
		u.User = ""
	}
	return u, nil
}

// withScheme turns an scp-like address into an ssh:// URL.
func withScheme(text string) (string, error) {
	if strings.Contains(text, "://") {
		return text, nil
	}
	match := scpLike.FindStringSubmatch(text)
	if match == nil || notAHost.MatchString(text) {
		const advice = "write git@host:group/repo.git, or start it with ssh://, https:// or oci://"
		return "", errors.New("is not a clone URL; " + advice)
	}
	server, path := "ssh://"+cmp.Or(match[1], "git")+"@"+match[2], match[3]
	if port := leadingPort.FindStringSubmatch(path); port != nil {
		return "", fmt.Errorf("%s could be a port or a group; write %s:%s or %[2]s/%[3]s", port[1], server, path)
	}
	return server + "/" + strings.TrimPrefix(path, "/"), nil
}

// String is the form that Flux takes.
func (u URL) String() string {
	full := url.URL{Scheme: u.Scheme, Host: u.HostAndPort(), Path: "/" + u.Path}
	if u.User != "" {
		full.User = url.User(u.User)
	}
	return full.String()
}

// HostAndPort is the host, with the port if it is not the usual one.
func (u URL) HostAndPort() string { return strings.TrimSuffix(net.JoinHostPort(u.Host, u.Port), ":") }

// SSHAddress is the host and port to dial.
func (u URL) SSHAddress() string { return net.JoinHostPort(u.Host, cmp.Or(u.Port, "22")) }

// Project is the repository's path as GitLab's and GitHub's APIs know it.
func (u URL) Project() string { return strings.TrimSuffix(u.Path, ".git") }
