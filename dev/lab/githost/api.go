package githost

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

// keyAPI is what differs between the two hosts' deploy key APIs.
type keyAPI struct {
	// path is the pattern of a repository's keys.
	path      string
	repo      func(*http.Request) string
	parse     func(body keyJSON, token string) deployKey
	check     func(Rules, Key) error
	render    func(deployKey) keyJSON
	shareable bool
	// refusal is the status for a key that is not accepted. Neither provider retries it.
	refusal int
}

type keyJSON struct {
	ID        int       `json:"id"`
	Title     string    `json:"title"`
	Key       string    `json:"key"`
	CanPush   bool      `json:"can_push,omitempty"`
	ReadOnly  bool      `json:"read_only,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

var gitLab = keyAPI{
	path: "/api/v4/projects/{project}/deploy_keys",
	repo: func(r *http.Request) string { return r.PathValue("project") },
	parse: func(k keyJSON, _ string) deployKey {
		return deployKey{Key: Key{Title: k.Title, PublicKey: k.Key, CanPush: k.CanPush, ExpiresAt: k.ExpiresAt}}
	},
	check: Rules.checkGitLabKey,
	render: func(k deployKey) keyJSON {
		return keyJSON{ID: k.id, Title: k.Title, Key: k.PublicKey, CanPush: k.CanPush, ExpiresAt: k.ExpiresAt}
	},
	shareable: true,
	refusal:   http.StatusBadRequest,
}

var gitHub = keyAPI{
	path: "/api/v3/repos/{owner}/{repo}/keys",
	repo: func(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("repo") },
	parse: func(k keyJSON, token string) deployKey {
		return deployKey{Key: Key{Title: k.Title, PublicKey: bareKey(k.Key), CanPush: !k.ReadOnly}, madeWith: token}
	},
	check: Rules.checkGitHubKey,
	render: func(k deployKey) keyJSON {
		return keyJSON{ID: k.id, Title: k.Title, Key: bareKey(k.PublicKey), ReadOnly: !k.CanPush}
	},
	refusal: http.StatusUnprocessableEntity,
}

func (h *Host) startAPI() {
	mux := http.NewServeMux()
	h.route(mux, gitLab)
	h.route(mux, gitHub)
	// The providers call these while they configure themselves.
	user := func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"id": 1, "username": "lab", "login": "lab"})
	}
	mux.HandleFunc("GET /api/v4/user", user)
	mux.HandleFunc("GET /api/v3/user", user)
	mux.HandleFunc("GET /api/v3/orgs/{org}", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, map[string]any{"id": 1, "login": r.PathValue("org")})
	})

	h.api = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch isJob := tokenOf(r) == h.ActionsToken; {
		case isJob && strings.HasPrefix(r.URL.Path, "/api/v3/repos/"):
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		case isJob || h.hasToken(r):
			mux.ServeHTTP(w, r)
		default:
			refuse(w, http.StatusUnauthorized, "401 Unauthorized")
		}
	}))
	h.GitLabURL, h.GitHubURL = h.api.URL+"/api/v4/", h.api.URL+"/"
}

func (h *Host) route(mux *http.ServeMux, api keyAPI) {
	mux.HandleFunc(api.path, func(w http.ResponseWriter, r *http.Request) {
		repo := api.repo(r)
		switch {
		case !h.exists(repo):
			refuse(w, http.StatusNotFound, "404 Repository Not Found")
		case r.Method == http.MethodGet:
			keys := []keyJSON{}
			for _, key := range h.list(repo) {
				keys = append(keys, api.render(key))
			}
			reply(w, http.StatusOK, keys)
		case r.Method == http.MethodPost:
			var body keyJSON
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
				refuse(w, http.StatusBadRequest, err.Error())
				return
			}
			asked := api.parse(body, tokenOf(r))
			asked.repo = repo
			if key, err := h.register(asked, api); err != nil {
				refuse(w, api.refusal, err.Error())
			} else {
				h.aboutToAnswer(r.Method)
				reply(w, http.StatusCreated, api.render(key))
			}
		default:
			refuse(w, http.StatusMethodNotAllowed, "405 Method Not Allowed")
		}
	})
	mux.HandleFunc(api.path+"/{id}", func(w http.ResponseWriter, r *http.Request) {
		found := h.match(func(k deployKey) bool { return k.repo == api.repo(r) && strconv.Itoa(k.id) == r.PathValue("id") })
		switch {
		case len(found) == 0:
			refuse(w, http.StatusNotFound, "404 Not Found")
		case r.Method == http.MethodGet:
			reply(w, http.StatusOK, api.render(found[0]))
		case r.Method == http.MethodDelete:
			h.remove(found[0].id)
			h.aboutToAnswer(r.Method)
			w.WriteHeader(http.StatusNoContent)
		default:
			refuse(w, http.StatusMethodNotAllowed, "405 Method Not Allowed")
		}
	})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}
