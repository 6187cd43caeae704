// Package rancher fakes as much of Rancher's API as the real provider needs to manage secrets.
package rancher

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Server accepts any cluster and project id.
type Server struct {
	// URL is the provider's api_url. It is plain HTTP, so there is no CA.
	URL string
	// Token is the provider's token_key.
	Token string

	server  *httptest.Server
	mu      sync.Mutex
	secrets map[string]*secret // By URL path.
}

type object = map[string]any

// Start serves on loopback until Stop.
func Start() *Server {
	s := &Server{Token: "token-lab:" + rand.Text(), secrets: map[string]*secret{}}
	mux := http.NewServeMux()
	s.root(mux, "/v3", "setting", "project")
	mux.HandleFunc("GET /v3/settings/{id}", func(w http.ResponseWriter, r *http.Request) {
		values := map[string]string{"server-version": "v2.13.0", "k8s-version": "v1.34.3"}
		reply(w, http.StatusOK, object{"id": r.PathValue("id"), "value": values[r.PathValue("id")]})
	})
	// One URL is both a project and the root of that project's API.
	s.root(mux, "/v3/projects/{id}", "secret", "namespacedSecret")
	s.collection(mux, "/v3/projects/{id}/secrets", projectSecret)
	s.collection(mux, "/v3/projects/{id}/namespacedSecrets", projectSecret)
	s.root(mux, "/k8s/clusters/{id}/v1", "secret")
	s.collection(mux, "/k8s/clusters/{id}/v1/secrets", clusterSecret)

	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/ping":
			_, _ = io.WriteString(w, "pong")
		case r.Header.Get("Authorization") != "Bearer "+s.Token && user+":"+password != s.Token:
			refuse(w, http.StatusUnauthorized, "must authenticate")
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	s.URL = s.server.URL
	return s
}

// Stop closes the server.
func (s *Server) Stop() { s.server.Close() }

// root serves an API's entry point, which leads the client to each type's URL and methods.
func (s *Server) root(mux *http.ServeMux, pattern string, types ...string) {
	mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-API-Schemas", s.URL+r.URL.Path+"/schemas")
		reply(w, http.StatusOK, object{"id": r.PathValue("id")})
	})
	mux.HandleFunc("GET "+pattern+"/schemas", func(w http.ResponseWriter, r *http.Request) {
		var schemas []object
		for _, name := range types {
			schemas = append(schemas, object{
				"id":                name,
				"collectionMethods": []string{"GET", "POST"},
				"resourceMethods":   []string{"GET", "PUT", "DELETE"},
				"links":             object{"collection": s.URL + strings.TrimSuffix(r.URL.Path, "schemas") + name + "s"},
			})
		}
		reply(w, http.StatusOK, object{"data": schemas})
	})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"type": "error", "status": status, "message": message})
}
