package terraformrun

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
)

type scmAuthMethod struct {
	Host string   `json:"host"`
	Git  gitLogin `json:"git"`
}

type gitLogin struct {
	SSH   *sshLogin   `json:"ssh,omitempty"`
	HTTPS *httpsLogin `json:"https,omitempty"`
}

type sshLogin struct {
	Key secretReference `json:"sshKeySecretRef"`
}

type httpsLogin struct {
	Token secretReference `json:"tokenSecretRef"`
}

type secretReference struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	Key       string `json:"key"`
}

var namesRef = regexp.MustCompile(`[?&]ref=[^&]`)

// gitLogins checks a Git module against what the operator can clone, and returns its login if it has one.
func (r *run) gitLogins() []scmAuthMethod {
	source := strings.TrimPrefix(r.Module.Git, "git::")
	address, _, _ := strings.Cut(source, "?")
	url, err := giturl.Parse(address)
	isKnown := err == nil && !expr.Deferred(url.Host)
	isRemote := source != "" && !strings.HasPrefix(source, "file://")
	if isRemote && !expr.Deferred(source) && !namesRef.MatchString(source) {
		r.Problems.Field("module", "names no ref, so the operator would look for the branch master; "+
			"end the URL with ?ref= and a tag, commit or branch")
	}
	if r.GitSecret == nil {
		if isKnown && url.Scheme == "ssh" {
			r.Problems.Field("gitSecret",
				"is required for a module over SSH; name the Secret and key that hold a private key")
		}
		return nil
	}
	r.Problems.Required("gitSecret.secret", r.GitSecret.Secret)
	r.Problems.Required("gitSecret.key", r.GitSecret.Key)
	method := scmAuthMethod{Host: url.Host}
	reference := secretReference{Name: r.GitSecret.Secret, Key: r.GitSecret.Key}
	switch {
	case isKnown && url.Scheme == "ssh":
		method.Git.SSH = &sshLogin{Key: reference}
	case isKnown && url.Scheme == "https":
		// The operator would look for a token, though not for a key, in the namespace default.
		reference.Namespace = r.Namespace
		method.Git.HTTPS = &httpsLogin{Token: reference}
	default:
		r.Problems.Field("gitSecret", "needs a module with an HTTPS or SSH URL, whose host is known at synthesis")
	}
	return []scmAuthMethod{method}
}
