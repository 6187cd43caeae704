//go:build cluster

package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// registry serves the pull half of the OCI distribution API over TLS.
type registry struct {
	host, ca string
	// password, if set, is asked of every client.
	password string
	content  sync.Map
}

func (p *project) startRegistry() *registry {
	r := &registry{}
	server := httptest.NewTLSServer(r)
	p.Cleanup(server.Close)
	r.host = strings.TrimPrefix(server.URL, "https://")
	r.ca = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	p.write("registry-ca.pem", r.ca)
	p.setenv("SSL_CERT_FILE", filepath.Join(p.dir, "registry-ca.pem"))
	return r
}

const manifestType = "application/vnd.oci.image.manifest.v1+json"

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func (r *registry) push(name, tag, configType, config, layerType, layerPath string) {
	blob := func(mediaType string, content []byte) string {
		r.content.Store("/v2/"+name+"/blobs/"+digestOf(content), content)
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digestOf(content), len(content))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`,
		manifestType, blob(configType, []byte(config)), blob(layerType, must(os.ReadFile(layerPath))))
	r.content.Store("/v2/"+name+"/manifests/"+tag, manifest)
	r.content.Store("/v2/"+name+"/manifests/"+digestOf(manifest), manifest)
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if _, password, _ := request.BasicAuth(); password != r.password {
		w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	content, found := r.content.Load(request.URL.Path)
	switch {
	case found:
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", digestOf(content.([]byte)))
		http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(content.([]byte)))
	case request.URL.Path != "/v2/":
		http.NotFound(w, request)
	}
}
