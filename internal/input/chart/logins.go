package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/yaml"
)

const aliasPrefix = "alias:"

// repository is an entry of the file that `helm repo add` writes.
type repository struct {
	Name, URL, Username, Password string
	CertFile, KeyFile, CAFile     string
	Insecure                      bool `json:"insecure_skip_tls_verify"`
	PassCredentials               bool `json:"pass_credentials_all"`
}

// repositoryOf returns Helm's entry for a chart's repository, or else one with no login.
func repositoryOf(reference Reference) (repository, error) {
	file := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return repository{}, err
	}
	var added struct{ Repositories []repository }
	// The parser's error may quote a password.
	if yaml.Unmarshal(content, &added) != nil {
		return repository{}, fmt.Errorf("%s is not a list of Helm's repositories", file)
	}
	alias, isAlias := strings.CutPrefix(reference.Repository, aliasPrefix)
	for _, entry := range added.Repositories {
		folder := strings.TrimSuffix(entry.URL, "/") + "/"
		holdsURL := reference.Repository == "" && strings.HasPrefix(reference.Chart, folder)
		if isAlias && entry.Name == alias || folder+reference.Chart == reference.location() || holdsURL {
			return entry.withLoginApart(), nil
		}
	}
	if isAlias {
		return repository{}, fmt.Errorf("%s has no repository %s; add it with `helm repo add %[2]s URL`", file, alias)
	}
	return repository{URL: reference.Repository}, nil
}

// withLoginApart takes a login out of the URL, which messages show.
func (r repository) withLoginApart() repository {
	parsed, err := url.Parse(r.URL)
	if err != nil || parsed.User == nil {
		return r
	}
	r.Username = parsed.User.Username()
	r.Password, _ = parsed.User.Password()
	parsed.User = nil
	r.URL = parsed.String()
	return r
}

func (r repository) client() (*http.Client, error) {
	files := transport.TLSConfig{CAFile: r.CAFile, CertFile: r.CertFile, KeyFile: r.KeyFile, Insecure: r.Insecure}
	if r.Insecure {
		files.CAFile = ""
	}
	secured, err := transport.TLSConfigFor(&transport.Config{TLS: files})
	if err != nil {
		return nil, fmt.Errorf("the TLS files of Helm's repository %s: %w", r.Name, err)
	}
	// Some servers call an archive's own compression an encoding, which must not be undone.
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secured, DisableCompression: true}
	return &http.Client{Transport: login{base, r}}, nil
}

// login sends a password to the repository's own server alone, wherever its index or a redirect leads.
type login struct {
	*http.Transport
	home repository
}

func (l login) RoundTrip(request *http.Request) (*http.Response, error) {
	own, err := url.Parse(l.home.URL)
	isOwn := err == nil && own.Scheme == request.URL.Scheme && own.Host == request.URL.Host
	isPassedOn := l.home.PassCredentials && request.Response == nil
	if l.home.Username+l.home.Password != "" && (isOwn || isPassedOn) {
		request = request.Clone(request.Context())
		request.SetBasicAuth(l.home.Username, l.home.Password)
	}
	return l.Transport.RoundTrip(request)
}
