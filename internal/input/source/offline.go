package source

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// kustomize has two ways to the network, and no setting for either. It gets files through http.DefaultTransport, and
// runs git for folders. The lock file can pin neither, so both are shut here.

const remoteAdvice = "%s is remote and cannot be pinned; keep a copy in the project, or list its URL as a source"

// building is the guard of the build that is running, if any.
var building atomic.Pointer[guard]

// The transport asks for a proxy before it connects, on the goroutine that made the request. Hooking that leaves the
// transport's type and all other requests as they are. It cannot wait for the first build: Proxy is read without a lock,
// so setting it then would race with the program's own requests, and with package remote's copy of the transport.
func init() {
	transport, isStandard := http.DefaultTransport.(*http.Transport)
	if !isStandard {
		return
	}
	proxy := transport.Proxy
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		if g := building.Load(); g != nil && calledByKustomize() {
			return nil, g.refuse(request.URL)
		}
		if proxy == nil {
			return nil, nil
		}
		return proxy(request)
	}
}

func calledByKustomize() bool {
	callers := make([]uintptr, 32)
	count := runtime.Callers(0, callers)
	frames := runtime.CallersFrames(callers[:count])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "sigs.k8s.io/kustomize/") {
			return true
		}
		if !more {
			return false
		}
	}
}

// refuse reports a URL where it is written, or else at the kustomization.
func (g *guard) refuse(address *url.URL) error {
	position := g.kustomization
	for _, file := range slices.Sorted(maps.Keys(g.inputs)) {
		content, _ := g.read(file)
		if above, _, found := strings.Cut(string(content), address.String()); found {
			position = problem.Position{File: g.nameOf(file), Line: 1 + strings.Count(above, "\n")}
			break
		}
	}
	g.problems.At(position, remoteAdvice, address.Redacted())
	return errors.New("refused")
}

var repository = regexp.MustCompile(`(?i)^(\w[\w+.-]*://|git::|[\w.-]+@[^/\s]*:|([\w-]+@)?github\.com[/:])`)

// password finds one in forms that url.Parse does not take, such as git::https://.
var password = regexp.MustCompile(`(://[^/:]*:)[^/]*@`)

// refuseRepositories keeps kustomize from running git. Only the items of a kustomization's own lists can name a folder.
func refuseRepositories(kustomization yamldoc.Document) error {
	var problems problem.List
	fields, _ := kustomization.Data.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		items, _ := fields[key].([]any)
		for i, item := range items {
			if text, _ := item.(string); repository.MatchString(text) {
				shown := password.ReplaceAllString(text, "${1}xxxxx@")
				problems.At(kustomization.Locator()(key, strconv.Itoa(i)), remoteAdvice, shown)
			}
		}
	}
	return problems.Err()
}
