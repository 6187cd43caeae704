package githost

import (
	"crypto/rand"
	"errors"
	"slices"
	"time"
)

// Rules are what the owners of a real host may set.
type Rules struct {
	// NoDeployKeys has GitHub refuse them, as it does in a new organization.
	NoDeployKeys bool
	// MaxKeyLifetime has GitLab refuse a key that would last longer.
	MaxKeyLifetime time.Duration
}

// SetRules applies to the keys that are registered from now on.
func (h *Host) SetRules(rules Rules) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rules = rules
}

func (r Rules) checkGitHubKey(Key) error {
	if r.NoDeployKeys {
		return errors.New("Deploy keys are disabled for this repository") //nolint:staticcheck // the host's own words
	}
	return nil
}

func (r Rules) checkGitLabKey(key Key) error {
	switch {
	case key.hasExpired():
		return errors.New("key has expired")
	case r.MaxKeyLifetime == 0:
	case key.ExpiresAt.IsZero():
		return errors.New("an expiration date is required for SSH keys on this instance")
	case time.Until(key.ExpiresAt) > r.MaxKeyLifetime:
		return errors.New("key has an invalid expiration date")
	}
	return nil
}

func (k Key) hasExpired() bool { return !k.ExpiresAt.IsZero() && k.ExpiresAt.Before(time.Now()) }

// NewToken returns a personal access token, which opens all that Token does.
func (h *Host) NewToken() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	token := "ghp_" + rand.Text()
	h.personal[token] = true
	return token
}

// DeleteToken ends a token from NewToken. GitHub then deletes the deploy keys that it made.
func (h *Host) DeleteToken(token string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.personal, token)
	h.keys = slices.DeleteFunc(h.keys, func(k deployKey) bool { return k.madeWith == token })
}
