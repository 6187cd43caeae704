package flux

import (
	"cmp"
	"crypto/rsa"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/value"
)

var number = regexp.MustCompile(`^[1-9]\d*$`)

// appData returns the keys of the Secret in which Flux looks for a GitHub App.
func (in *installation) appData(field string, app GitHubApp, repository giturl.URL) map[string]value.Value {
	if repository.Scheme != "https" {
		in.Problems.Field(field, "needs the HTTPS URL of a Git repository")
	}
	data := map[string]value.Value{
		"githubAppID":         in.appNumber(field+".id", app.ID),
		"githubAppPrivateKey": in.appKey(field+".privateKey", app.PrivateKey),
	}
	if app.InstallationID != "" {
		data["githubAppInstallationID"] = in.appNumber(field+".installationID", app.InstallationID)
	} else {
		owner, _, _ := strings.Cut(repository.Path, "/")
		data["githubAppInstallationOwner"] = value.Text(owner)
	}
	api := cmp.Or(app.APIURL, gitHubAPI(repository))
	parsed, err := url.Parse(api)
	mayBeHTTPS := expr.Deferred(api) || err == nil && parsed.Scheme == "https" && parsed.Host != ""
	if !mayBeHTTPS || safeurl.HoldsCredentials(api) {
		in.Problems.Field(field+".apiURL", "must be an HTTPS URL with no credentials, such as %s", gitHubAPI(repository))
	}
	data["githubAppBaseURL"] = value.Text(api)
	return data
}

func gitHubAPI(repository giturl.URL) string {
	if repository.Host == "github.com" || strings.HasSuffix(repository.Host, ".ghe.com") {
		return "https://api." + repository.Host
	}
	return "https://" + repository.HostAndPort() + "/api/v3"
}

// appNumber refuses what Flux would take for a missing ID.
func (in *installation) appNumber(field, text string) value.Value {
	in.Problems.Required(field, text)
	if text != "" && !expr.Deferred(text) && !number.MatchString(text) {
		in.Problems.Field(field, "%q is not a number; Flux takes no client ID and no name", text)
	}
	return value.Text(text)
}

func (in *installation) appKey(field string, given value.Value) value.Value {
	if given.IsZero() {
		in.Problems.Required(field, "")
	}
	if secretvalue.IsSupplied(given) {
		return secretvalue.PassOn(in.Builder, field, given)
	}
	key := secretvalue.PEM(in.Builder, field, given)
	if len(key.Content) > 0 {
		parsed, _ := ssh.ParseRawPrivateKey(key.Content)
		if _, isRSA := parsed.(*rsa.PrivateKey); !isRSA || strings.Contains(string(key.Content), "BEGIN OPENSSH") {
			in.Problems.Field(field, "is not an RSA private key in PEM; give the file that GitHub made for the App")
		}
	}
	return value.Text(key.Text)
}
