package githost

import (
	"bytes"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"regexp"

	"github.com/fluxstack/fluxstack/internal/lab/pki"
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
	h.https = httptest.NewUnstartedServer(http.HandlerFunc(h.serveHTTPS))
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
	public := h.public[repo]
	h.mu.Unlock()
	if (push || !public) && !h.hasToken(r) {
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

// hasToken accepts each way in which Git, GitLab and GitHub clients send one.
func (h *Host) hasToken(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	header := r.Header.Get("Authorization")
	return password == h.Token || header == "Bearer "+h.Token || header == "token "+h.Token || r.Header.Get("Private-Token") == h.Token
}
