package rancher

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
)

type secret struct {
	id, name, description string
	data                  map[string][]byte
	// body is what the API returns.
	body object
}

// A parser turns what a client sent into the secret that Rancher would keep. On create, old is empty.
type parser func(sent []byte, old secret) (*secret, error)

// Secret returns the values that a pod would see in the secret of this name, in any project or namespace.
func (s *Server) Secret(name string) (map[string][]byte, bool) {
	found, ok := s.find(name)
	return maps.Clone(found.data), ok
}

// Description returns the description of the secret of this name.
func (s *Server) Description(name string) string {
	found, _ := s.find(name)
	return found.description
}

// Type returns the type of the cluster's secret of this name.
func (s *Server) Type(name string) string {
	found, _ := s.find(name)
	text, _ := found.body["_type"].(string)
	return text
}

func (s *Server) find(name string) (secret, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, candidate := range s.secrets {
		if candidate.name == name {
			return *candidate, true
		}
	}
	return secret{}, false
}

// projectSecret serves rancher2_secret. Its values must be base64, and an update sends only some fields.
func projectSecret(sent []byte, old secret) (*secret, error) {
	body := object{}
	maps.Copy(body, old.body)
	if err := json.Unmarshal(sent, &body); err != nil {
		return nil, err
	}
	merged, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var fields struct {
		Name, Description, ProjectID, NamespaceID string
		Data                                      map[string][]byte
	}
	if err := json.Unmarshal(merged, &fields); err != nil {
		return nil, err
	}
	_, project, _ := strings.Cut(fields.ProjectID, ":")
	id := cmp.Or(fields.NamespaceID, project) + ":" + fields.Name
	return &secret{id: id, name: fields.Name, description: fields.Description, data: fields.Data, body: body}, nil
}

// clusterSecret serves rancher2_secret_v2, which is a Kubernetes Secret whose type has moved to "_type".
func clusterSecret(sent []byte, old secret) (*secret, error) {
	var body object
	var fields struct {
		Metadata struct {
			Name, Namespace string
			Annotations     map[string]string
		}
		StringData map[string]string
	}
	if err := errors.Join(json.Unmarshal(sent, &body), json.Unmarshal(sent, &fields)); err != nil {
		return nil, err
	}
	if fields.Metadata.Name == "" {
		return nil, errors.New("metadata.name is required")
	}
	if old.body != nil && old.body["_type"] != body["type"] {
		return nil, errors.New("type: field is immutable")
	}
	data := map[string][]byte{}
	for key, value := range fields.StringData {
		data[key] = []byte(value)
	}
	delete(body, "stringData")
	body["data"], body["_type"], body["type"] = data, body["type"], "secret"
	return &secret{
		id:          fields.Metadata.Namespace + "/" + fields.Metadata.Name,
		name:        fields.Metadata.Name,
		description: fields.Metadata.Annotations["field.cattle.io/description"],
		data:        data,
		body:        body,
	}, nil
}

func (s *Server) collection(mux *http.ServeMux, pattern string, parse parser) {
	save := func(w http.ResponseWriter, r *http.Request, old secret) {
		sent, err := io.ReadAll(r.Body)
		if err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		saved, err := parse(sent, old)
		if err != nil {
			refuse(w, http.StatusUnprocessableEntity, err.Error())
			return
		}
		path, status := r.URL.Path, http.StatusOK
		if r.Method == http.MethodPost {
			path, status = path+"/"+saved.id, http.StatusCreated
			if s.secrets[path] != nil {
				refuse(w, http.StatusConflict, saved.id+" already exists")
				return
			}
		}
		saved.body["id"], saved.body["links"] = saved.id, object{"self": s.URL + path}
		s.secrets[path] = saved
		reply(w, status, saved.body)
	}

	mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		save(w, r, secret{})
	})
	mux.HandleFunc(pattern+"/{secret...}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch old := s.secrets[r.URL.Path]; {
		case old == nil:
			refuse(w, http.StatusNotFound, "not found")
		case r.Method == http.MethodPut:
			save(w, r, *old)
		case r.Method == http.MethodDelete:
			delete(s.secrets, r.URL.Path)
			w.WriteHeader(http.StatusNoContent)
		default:
			reply(w, http.StatusOK, old.body)
		}
	})
}
