package githost

import (
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// Key is a deploy key.
type Key struct {
	Title string
	// PublicKey is in authorized_keys form, with no trailing newline.
	PublicKey string
	CanPush   bool
	// ExpiresAt is zero for a key that does not expire. Only GitLab takes it.
	ExpiresAt time.Time
}

type deployKey struct {
	Key
	id   int
	repo string
	// madeWith is the token whose end is the key's too, if there is one.
	madeWith string
}

// Keys returns a repository's deploy keys, oldest first.
func (h *Host) Keys(repo string) []Key {
	var keys []Key
	for _, key := range h.list(repo) {
		keys = append(keys, key.Key)
	}
	return keys
}

// AddKey registers a key as a person would, outside Terraform.
func (h *Host) AddKey(repo string, key Key) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.add(deployKey{Key: key, repo: repo})
}

// RemoveKey removes a key by its title as a person would, outside Terraform.
func (h *Host) RemoveKey(title string) {
	for _, key := range h.match(func(k deployKey) bool { return k.Title == title }) {
		h.remove(key.id)
	}
}

// BeforeAnswer runs action once, when an API has carried out a POST or a DELETE and has not yet said so.
func (h *Host) BeforeAnswer(method string, action func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.beforeAnswer[method] = action
}

func (h *Host) aboutToAnswer(method string) {
	h.mu.Lock()
	action := h.beforeAnswer[method]
	delete(h.beforeAnswer, method)
	h.mu.Unlock()
	if action != nil {
		action()
	}
}

// FailRegistration makes both APIs refuse new keys, or accept them again.
func (h *Host) FailRegistration(fail bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failRegistration = fail
}

func (h *Host) add(key deployKey) deployKey {
	h.lastID++
	key.PublicKey = strings.TrimSpace(key.PublicKey)
	key.id = h.lastID
	h.keys = append(h.keys, key)
	return key
}

// register adds a key for an API. GitLab lets repositories share a key, and answers a repeat with the key that it
// has. GitHub refuses both.
func (h *Host) register(key deployKey, api keyAPI) (deployKey, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	bare := bareKey(key.PublicKey)
	same := slices.IndexFunc(h.keys, func(k deployKey) bool {
		return bareKey(k.PublicKey) == bare && (k.repo == key.repo || !api.shareable)
	})
	switch {
	case h.failRegistration:
		return deployKey{}, errors.New("key registration is switched off")
	case bare == "":
		return deployKey{}, errors.New("key is invalid")
	case same >= 0 && api.shareable:
		return h.keys[same], nil
	case same >= 0:
		return deployKey{}, errors.New("key is already in use")
	}
	if err := api.check(h.rules, key.Key); err != nil {
		return deployKey{}, err
	}
	return h.add(key), nil
}

func (h *Host) remove(id int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.keys = slices.DeleteFunc(h.keys, func(k deployKey) bool { return k.id == id })
}

func (h *Host) list(repo string) []deployKey {
	return h.match(func(k deployKey) bool { return k.repo == repo })
}

func (h *Host) match(keep func(deployKey) bool) []deployKey {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.keys), func(k deployKey) bool { return !keep(k) })
}

// bareKey returns a public key without its comment, or "" if it is not one.
func bareKey(text string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return ""
	}
	return keyText(key)
}

func keyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}
