// Package githost is a Git host on loopback: real Git over SSH and HTTPS,
// behind fakes of the deploy key APIs of GitLab and GitHub Enterprise.
package githost

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// Host is a running Git host. Its repositories are named like "acme/fleet" or "acme/team/fleet".
type Host struct {
	SSHPort int
	// KnownHosts has a line for each host key: Ed25519, ECDSA and RSA.
	KnownHosts string
	// GitLabURL and GitHubURL are the providers' base_url. Both are plain HTTP.
	GitLabURL, GitHubURL string
	// Token opens both APIs, and Git over HTTPS as a password or a bearer token.
	Token string
	// ActionsToken is like the one that GitHub Actions gives a job: it logs in, but may not manage deploy keys.
	ActionsToken string
	// CA is the PEM certificate that signed the HTTPS server's.
	CA string

	dir, git   string
	ssh        net.Listener
	https, api *httptest.Server
	stopped    chan struct{}
	stopOnce   sync.Once
	serving    sync.WaitGroup
	writing    sync.Mutex // Held while Commit or Tag changes a repository.

	mu               sync.Mutex
	keys             []deployKey
	lastID           int
	public           map[string]bool
	failRegistration bool
	beforeAnswer     map[string]func()
	rules            Rules
	// personal holds the tokens from NewToken that still work.
	personal map[string]bool
	apps     []App
	// installed gives the owner whose repositories an App's token may read.
	installed map[string]string
}

// Start serves the repositories that Commit creates below dir.
func Start(dir string) (*Host, error) {
	git, err := tools.Path("git")
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	h := &Host{Token: "lab-" + rand.Text(), dir: dir, git: git, stopped: make(chan struct{}), public: map[string]bool{},
		beforeAnswer: map[string]func(){}}
	h.ActionsToken, h.personal, h.installed = "ghs_"+rand.Text(), map[string]bool{}, map[string]string{}
	if err := h.startHTTPS(); err != nil {
		return nil, err
	}
	if err := h.startSSH(); err != nil {
		h.https.Close()
		return nil, err
	}
	h.startAPI()
	return h, nil
}

// Stop closes every listener and connection. It may be called twice.
func (h *Host) Stop() {
	h.stopOnce.Do(func() {
		close(h.stopped)
		h.ssh.Close()
		h.https.CloseClientConnections()
		h.https.Close()
		h.api.Close()
		h.serving.Wait()
	})
}

// SSHURL is the repository's clone URL for deploy keys.
func (h *Host) SSHURL(repo string) string {
	return fmt.Sprintf("ssh://git@127.0.0.1:%d/%s.git", h.SSHPort, repo)
}

// HTTPSURL is the repository's clone URL for tokens.
func (h *Host) HTTPSURL(repo string) string {
	return h.https.URL + "/" + repo + ".git"
}
