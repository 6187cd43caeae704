package images

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

const hub = "docker.io"

// reference is an image as it is written.
type reference struct {
	name string
	// version is ":tag", "@digest", both or neither.
	version string
}

var (
	syntax = regexp.MustCompile(`^((?:[\w.-]+:\d+/)?[\w.-]+(?:/[\w.-]+)*)?((?::\w[\w.-]*)?(?:@[\w+.:-]+)?)$`)
	port   = regexp.MustCompile(`^:\d+$`)
)

// parse takes what only Terraform knows for part of the name, tag or digest in which it stands.
func parse(text string) (r reference, valid bool) {
	masked := text
	for _, token := range expr.Tokens(text) {
		masked = strings.ReplaceAll(masked, token, strings.Repeat("x", len(token)))
	}
	match := syntax.FindStringSubmatch(masked)
	if match == nil || text == "" {
		return r, false
	}
	return reference{name: text[:len(match[1])], version: text[len(match[1]):]}, true
}

// mayBeHostAndPort is true of localhost:5000, and also of redis:7.
func (r reference) mayBeHostAndPort() bool {
	return r.name != "" && !strings.Contains(r.name, "/") && port.MatchString(r.version)
}

func isHost(part string) bool { return strings.ContainsAny(part, ".:") || part == "localhost" }

func (r reference) namesRegistry() bool {
	first, _, hasPath := strings.Cut(r.name, "/")
	return hasPath && isHost(first)
}

// fullName is the name that a container runtime pulls: nginx is docker.io/library/nginx.
func (r reference) fullName() string {
	name := hub + "/" + r.name
	if r.namesRegistry() {
		name = withOneHub(r.name)
	}
	if path, onHub := strings.CutPrefix(name, hub+"/"); onHub && !strings.Contains(path, "/") {
		return hub + "/library/" + path
	}
	return name
}

var hubAlias = regexp.MustCompile(`^(index|registry-1)\.docker\.io(/|$)`)

func withOneHub(name string) string { return hubAlias.ReplaceAllString(name, hub+"$2") }
