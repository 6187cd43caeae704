package githost

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/dev/lab/pki"
)

var smartPath = regexp.MustCompile(`^(/.+)/(info/refs|git-upload-pack|git-receive-pack)$`)

// SetPublic lets anyone read a repository over HTTPS.
func (h *Host) SetPublic(repo string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.public[repo] = true
}

func (h *Host) startHTTPS() error {
	ca, err := pki.NewCA()
	if err != nil {
		return err
	}
	pair, err := ca.Server()
	if err != nil {
		return err
	}
	certificate, err := tls.X509KeyPair([]byte(pair.Certificate), []byte(pair.Key))
	if err != nil {
		return err
	}
	h.CA = ca.Certificate
	mux := http.NewServeMux()
	mux.HandleFunc("/", h.serveHTTPS)
	h.routeApps(mux)
	h.https = httptest.NewUnstartedServer(mux)
	h.https.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	h.https.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests make handshakes fail on purpose.
	h.https.StartTLS()
	return nil
}

func (h *Host) serveHTTPS(w http.ResponseWriter, r *http.Request) {
	match := smartPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		http.NotFound(w, r)
		return
	}
	repo, endpoint := repoName(match[1]), match[2]
	push := endpoint == "git-receive-pack" || r.URL.Query().Get("service") == "git-receive-pack"
	h.mu.Lock()
	readable := h.public[repo] || strings.HasPrefix(repo, h.installed[tokenOf(r)]+"/")
	h.mu.Unlock()
	if (push || !readable) && !h.hasToken(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "authentication required", http.StatusUnauthorized)
		return
	}
	if !h.exists(repo) {
		http.NotFound(w, r)
		return
	}

	// CGI cannot take a chunked body.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.URL.Path = "/" + repo + ".git/" + endpoint
	backend := cgi.Handler{
		Path: h.git,
		Args: []string{"http-backend"},
		Env:  append(h.env(), "GIT_PROJECT_ROOT="+h.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=git"),
	}
	backend.ServeHTTP(w, r)
}

func (h *Host) hasToken(r *http.Request) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return tokenOf(r) == h.Token || h.personal[tokenOf(r)]
}

// tokenOf knows each way in which Git, GitLab and GitHub clients send one.
func tokenOf(r *http.Request) string {
	if _, password, isBasic := r.BasicAuth(); isBasic {
		return password
	}
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return cmp.Or(token, r.Header.Get("Private-Token"))
}
